# Empty values and false flags that the API server drops from a pod spec in kubernetes_manifest.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason   = "The API server does not store \"\", [] or {} in a pod spec, nor false where that is the only default."
    versions = ">= 2.4"

    equivalent "empty" { paths = [object.spec.template.spec, object.spec.jobTemplate.spec.template.spec] }

    # Named one by one: for a flag such as automountServiceAccountToken, false and null differ.
    equivalent "zero" {
      paths = [
        "object.spec.**.hostNetwork",
        "object.spec.**.hostPID",
        "object.spec.**.hostIPC",
        "object.spec.**.volumeMounts.readOnly",
        "object.spec.**.containers.stdin",
        "object.spec.**.containers.tty",
      ]
    }
  }

  resource "kubernetes_manifest" {
    reason   = "The API server does not store \"\", [] or {} in a pod spec."
    versions = ">= 2.4"
    when     = manifest.kind == "Pod"

    equivalent "empty" { paths = [object.spec] }
  }
}
