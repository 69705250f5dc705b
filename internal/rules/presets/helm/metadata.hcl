# helm_release's metadata, which is planned with the old revision when a chart changes.
provider "hashicorp/helm" {
  resource "helm_release" {
    reason   = "The plan keeps the old metadata, and every upgrade makes a new revision."
    versions = ">= 3.0, < 3.1.2"

    computed {
      paths = [metadata]
      on    = "change"
    }
  }
}
