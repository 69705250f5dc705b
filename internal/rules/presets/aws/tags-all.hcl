# tags_all gaining an element at apply, when a tag's value is not known during the plan.
provider "hashicorp/aws" {
  resource "aws_*" {
    reason   = "The provider plans tags_all from default_tags alone while a tag is unknown."
    versions = ">= 3.38"

    computed {
      paths = [tags_all]
      on    = "change"
    }
  }
}
