# A Secret's stringData in kubernetes_manifest, which the API server never returns. Hides drift in those keys.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason   = "The API server moves stringData into data, and never returns it."
    versions = ">= 2.4"
    when     = manifest.apiVersion == "v1" && manifest.kind == "Secret" && manifest.stringData != null

    unreturned { paths = [object.stringData] }

    # The provider does not mark data as sensitive, so it is kept out of state and plans, but for the keys that you set there.
    ignore {
      paths = [object.data]
      keys  = ["*"]
    }
  }
}
