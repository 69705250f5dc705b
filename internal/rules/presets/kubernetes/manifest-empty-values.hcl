# Empty values and false flags that the API server drops from a pod spec in kubernetes_manifest.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason   = "The API server does not store \"\", [], {} or false in these fields of a pod spec."
    versions = ">= 2.4"

    # A custom resource is stored as it was written.
    when = (
      contains(["v1", "apps/v1", "batch/v1", "batch/v1beta1"], manifest.apiVersion) &&
      contains(["Pod", "ReplicationController", "Deployment", "DaemonSet", "ReplicaSet", "StatefulSet", "Job", "CronJob"], manifest.kind)
    )

    # Named one by one: the server does store "" as a storageClassName or in a nodeSelector, and there it means something.
    equivalent "omitted" {
      paths = [
        "object.**.spec.dnsConfig.nameservers",
        "object.**.spec.dnsConfig.options",
        "object.**.spec.dnsConfig.searches",
        "object.**.spec.hostAliases",
        "object.**.spec.hostAliases.hostnames",
        "object.**.spec.hostname",
        "object.**.spec.imagePullSecrets",
        "object.**.spec.nodeName",
        "object.**.spec.nodeSelector",
        "object.**.spec.overhead",
        "object.**.spec.priorityClassName",
        "object.**.spec.readinessGates",
        "object.**.spec.resourceClaims",
        "object.**.spec.resources.limits",
        "object.**.spec.resources.requests",
        "object.**.spec.schedulingGates",
        "object.**.spec.securityContext.supplementalGroups",
        "object.**.spec.securityContext.sysctls",
        "object.**.spec.serviceAccount",
        "object.**.spec.serviceAccountName",
        "object.**.spec.subdomain",
        "object.**.spec.tolerations",
        "object.**.spec.tolerations.effect",
        "object.**.spec.tolerations.key",
        "object.**.spec.tolerations.operator",
        "object.**.spec.tolerations.value",
        "object.**.spec.topologySpreadConstraints",
        "object.**.spec.topologySpreadConstraints.matchLabelKeys",
        "object.**.spec.volumes",

        "object.**.containers.args",
        "object.**.containers.command",
        "object.**.containers.env",
        "object.**.containers.envFrom",
        "object.**.containers.ports",
        "object.**.containers.resizePolicy",
        "object.**.containers.restartPolicyRules",
        "object.**.containers.resources.claims",
        "object.**.containers.resources.limits",
        "object.**.containers.resources.requests",
        "object.**.containers.volumeDevices",
        "object.**.containers.volumeMounts",
        "object.**.containers.workingDir",
        "object.**.initContainers.args",
        "object.**.initContainers.command",
        "object.**.initContainers.env",
        "object.**.initContainers.envFrom",
        "object.**.initContainers.ports",
        "object.**.initContainers.resizePolicy",
        "object.**.initContainers.restartPolicyRules",
        "object.**.initContainers.resources.claims",
        "object.**.initContainers.resources.limits",
        "object.**.initContainers.resources.requests",
        "object.**.initContainers.volumeDevices",
        "object.**.initContainers.volumeMounts",
        "object.**.initContainers.workingDir",

        "object.**.env.value",
        "object.**.envFrom.prefix",
        "object.**.ports.hostIP",
        "object.**.ports.name",
        "object.**.resourceFieldRef.containerName",
        "object.**.volumeMounts.subPath",
        "object.**.volumeMounts.subPathExpr",
        "object.**.capabilities.add",
        "object.**.capabilities.drop",
        "object.**.seLinuxOptions.*",
        "object.**.exec.command",
        "object.**.httpGet.host",
        "object.**.httpGet.httpHeaders",
        "object.**.tcpSocket.host",

        "object.**.configMap.items",
        "object.**.secret.items",
        "object.**.downwardAPI.items",
        "object.**.csi.volumeAttributes",
        "object.**.emptyDir.medium",
        "object.**.image.pullPolicy",
        "object.**.serviceAccountToken.audience",
        "object.**.awsElasticBlockStore.fsType",
        "object.**.gcePersistentDisk.fsType",
        "object.**.volumeClaimTemplate.metadata.annotations",
        "object.**.volumeClaimTemplate.metadata.labels",
        "object.**.volumeClaimTemplate.spec.volumeName",

        "object.**.affinity.*.preferredDuringSchedulingIgnoredDuringExecution",
        "object.**.labelSelector.matchExpressions",
        "object.**.labelSelector.matchLabels",
        "object.**.matchExpressions.values",
        "object.**.namespaceSelector.matchExpressions",
        "object.**.namespaceSelector.matchLabels",
        "object.**.nodeSelectorTerms.matchExpressions",
        "object.**.nodeSelectorTerms.matchFields",
        "object.**.podAffinity.requiredDuringSchedulingIgnoredDuringExecution",
        "object.**.podAffinityTerm.matchLabelKeys",
        "object.**.podAffinityTerm.mismatchLabelKeys",
        "object.**.podAffinityTerm.namespaces",
        "object.**.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution",
        "object.**.preference.matchExpressions",
        "object.**.preference.matchFields",
        "object.**.requiredDuringSchedulingIgnoredDuringExecution.matchLabelKeys",
        "object.**.requiredDuringSchedulingIgnoredDuringExecution.mismatchLabelKeys",
        "object.**.requiredDuringSchedulingIgnoredDuringExecution.namespaces",
      ]
    }

    # For a flag such as automountServiceAccountToken, false and null differ.
    equivalent "zero" {
      paths = [
        "object.**.spec.hostNetwork",
        "object.**.spec.hostPID",
        "object.**.spec.hostIPC",
        "object.**.containers.stdin",
        "object.**.containers.tty",
        "object.**.initContainers.stdin",
        "object.**.initContainers.tty",
        "object.**.volumeMounts.readOnly",
      ]
    }
  }
}
