# Values from a server-side dry run that the real write does not repeat, such as a Job's controller-uid.
provider "hashicorp/kubernetes-alpha" {
  resource "kubernetes_manifest" {
    reason = "The plan is a dry run, and each dry run makes up new identifiers and ports."

    computed {
      paths = [object]
      on    = "change"
      from  = manifest
    }

    typed_nulls { paths = [object] }
  }
}
