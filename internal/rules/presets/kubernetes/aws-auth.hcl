# The roles that EKS adds to aws-auth for node groups and Fargate profiles.
provider "hashicorp/kubernetes" {
  resource "kubernetes_config_map*" {
    reason = "EKS owns the roles of nodes. Without the rule each plan removes them, which takes those nodes out of the cluster."
    when   = metadata[0].name == "aws-auth" && metadata[0].namespace == "kube-system"

    # EKS has made the map before the first apply, so a create reads it first.
    id = "${metadata[0].namespace}/${metadata[0].name}"

    document "yaml" { paths = [data.mapRoles] }

    items {
      paths = [data.mapRoles]
      key   = [rolearn]
    }

    ignore {
      paths = [data.mapRoles]
      where = startswith(item.username, "system:node:")
    }
  }
}
