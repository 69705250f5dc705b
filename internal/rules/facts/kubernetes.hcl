# What tfshim knows of Kubernetes' types. It is always in use, and a rule's own from, resend or items wins.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason = "The provider works object out from manifest, and writes it by server-side apply."

    mirror {
      paths = [object]
      from  = manifest
    }

    # The server keeps what a write leaves out of a map or an object, and replaces a list whole.
    merged { paths = [object, object.metadata.finalizers, object.metadata.ownerReferences] }

    # It replaces these whole too.
    atomic {
      paths = [
        "object.**.nodeSelector",
        "object.**.selector",
        "object.**.labelSelector",
        "object.**.namespaceSelector",
        "object.**.objectSelector",
        "object.**.podSelector",
        "object.**.requiredDuringSchedulingIgnoredDuringExecution",
        "object.**.configMapKeyRef",
        "object.**.secretKeyRef",
        "object.**.fieldRef",
        "object.**.fileKeyRef",
        "object.**.resourceFieldRef",
        "object.**.secretRef",
        "object.**.nodePublishSecretRef",
        "object.**.dataSource",
        "object.**.dataSourceRef",
        "object.**.imagePullSecrets[*]",
        "object.**.ownerReferences[*]",
        object.roleRef,
        object.secrets[*],
        object.spec.claimRef,
        object.spec.csi.controllerExpandSecretRef,
        object.spec.csi.controllerPublishSecretRef,
        object.spec.csi.nodeExpandSecretRef,
        object.spec.csi.nodeStageSecretRef,
        object.spec.defaultBackend.resource,
        object.spec.defaultBackend.service.port,
        object.spec.matchConstraints,
        object.spec.matchResources,
        object.spec.nodeAffinity.required,
        object.spec.paramKind,
        object.spec.paramRef,
        object.spec.scaleTargetRef,
        object.spec.scopeSelector,
        object.spec.variables[*],
      ]
    }

    items {
      paths = ["object.**.containers.ports", "object.**.initContainers.ports", "object.**.ephemeralContainers.ports"]
      key   = [containerPort, protocol]
    }
    items {
      paths = ["object.**.volumeMounts"]
      key   = [mountPath]
    }
    items {
      paths = ["object.**.volumeDevices"]
      key   = [devicePath]
    }
    items {
      paths = ["object.**.hostAliases"]
      key   = [ip]
    }
    items {
      paths = ["object.**.topologySpreadConstraints"]
      key   = [topologyKey, whenUnsatisfiable]
    }
    items {
      paths = ["object.**.ownerReferences"]
      key   = [uid]
    }
    items {
      paths = ["object.**.tolerations"]
      key   = [key, effect]
    }
  }

  resource "kubernetes_manifest" {
    reason = "The server merges these lists item by item. A custom resource's lists of the same names may be atomic."
    when   = contains(["v1", "apps/v1", "batch/v1", "batch/v1beta1", "admissionregistration.k8s.io/v1"], manifest.apiVersion)

    merged {
      paths = [
        "object.spec.**.containers",
        "object.spec.**.initContainers",
        "object.spec.**.env",
        "object.spec.**.ports",
        "object.spec.**.volumeMounts",
        "object.spec.**.volumeDevices",
        "object.spec.**.volumes",
        "object.spec.**.imagePullSecrets",
        "object.spec.**.hostAliases",
        "object.spec.**.topologySpreadConstraints",
        "object.spec.**.schedulingGates",
        "object.spec.**.resourceClaims",
        "object.spec.**.resources.claims",
        object.secrets,
        object.spec.matchConditions,
        object.spec.variables,
        object.webhooks,
        object.webhooks.matchConditions,
      ]
    }
  }

  resource "kubernetes_manifest" {
    reason = "Any map of a custom resource may be atomic. Leaving a key out of one is a conflict, and with force a loss."
    when   = field_manager[0].force_conflicts && !contains(["v1", "apps/v1", "batch/v1", "batch/v1beta1"], manifest.apiVersion)

    atomic { paths = [object.*] }
    merged { paths = [object.metadata] }
  }

  resource "kubernetes_manifest" {
    reason = "The server moves a Secret's stringData into data, and keeps a key there that later leaves stringData."
    when   = manifest.apiVersion == "v1" && manifest.kind == "Secret"

    moved {
      paths   = [object]
      written = "stringData"
      stored  = "data"
    }
  }

  resource "kubernetes_*_v1_data" {
    reason = "These write some keys of an object that outlives them."

    part { paths = [data] }
  }

  resource "kubernetes_*" {
    reason = "These items have no name, or one that they can share."

    items {
      paths = ["spec.**.container.port", "spec.**.init_container.port"]
      key   = [container_port, protocol]
    }
    items {
      paths = ["spec.**.volume_mount"]
      key   = [mount_path]
    }
    items {
      paths = ["spec.**.toleration"]
      key   = [key, effect]
    }
  }
}
