# What tfshim knows of Kubernetes' types. It is always in use, and a rule's own from, resend or items wins.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason = "The provider works object out from manifest, and writes it by server-side apply."

    mirror {
      paths = [object]
      from  = manifest
    }

    # The server keeps what a write leaves out of a map or an object, and replaces a list whole.
    merged { paths = [object, object.metadata.finalizers] }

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
        "object.**.resourceFieldRef",
        "object.**.secretRef",
        "object.**.imagePullSecrets[*]",
        object.roleRef,
        object.secrets[*],
        object.spec.claimRef,
        object.spec.dataSource,
        object.spec.dataSourceRef,
      ]
    }

    items {
      paths = ["object.**.containers.ports", "object.**.initContainers.ports"]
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
        object.secrets,
        object.webhooks,
      ]
    }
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
