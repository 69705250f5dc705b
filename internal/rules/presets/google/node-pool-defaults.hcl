# ".node_pool_defaults: block count changed from 0 to 1" on a GKE cluster.
provider "hashicorp/google-beta" {
  resource "google_container_cluster" {
    reason   = "Read sets one empty node_pool_defaults block, which one plan removes and the next keeps."
    versions = ">= 4.36"

    empty_blocks { paths = [node_pool_defaults] }
  }
}

provider "hashicorp/google" {
  resource "google_container_cluster" {
    reason   = "Read sets one empty node_pool_defaults block, which one plan removes and the next keeps."
    versions = ">= 4.36"

    empty_blocks { paths = [node_pool_defaults] }
  }
}
