# "Inconsistent conditional result types" between the service account data source and its resource.
provider "hashicorp/google" {
  data "google_service_account" {
    reason = "The data source lacks some attributes of the resource, so a conditional cannot choose between them."

    align {}
  }
}

provider "hashicorp/google-beta" {
  data "google_service_account" {
    reason = "The data source lacks some attributes of the resource, so a conditional cannot choose between them."

    align {}
  }
}
