# The labels that the API server adds to a Job's pod template in kubernetes_manifest.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason   = "The API server adds controller-uid and job-name to the pod template, and the plan did not show them."
    versions = ">= 2.4"
    when     = manifest.apiVersion == "batch/v1" && manifest.kind == "Job"

    ignore {
      paths  = [object.spec.template.metadata.labels]
      keys   = ["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"]
      resend = false
    }
  }
}
