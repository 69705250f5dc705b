# Annotations and labels that GKE, Calico and Spinnaker put on your objects.
provider "hashicorp/kubernetes" {
  resource "*" {
    reason = "A controller owns these keys. Without the rule each plan removes them, and an update deletes them."

    # The provider hides *.kubernetes.io keys from Read, so those survive an update only when listed in full.
    # kubernetes_manifest is not reached: server-side apply leaves other managers' keys alone.
    ignore {
      paths = [metadata.annotations, metadata.labels, "spec.**.metadata.annotations", "spec.**.metadata.labels"]
      owner = "others"
      keys = [
        "cloud.google.com/neg-status",
        "ingress.kubernetes.io/backends",
        "ingress.kubernetes.io/forwarding-rule",
        "ingress.kubernetes.io/https-forwarding-rule",
        "ingress.kubernetes.io/https-target-proxy",
        "ingress.kubernetes.io/redirect-url-map",
        "ingress.kubernetes.io/ssl-cert",
        "ingress.kubernetes.io/static-ip",
        "ingress.kubernetes.io/target-proxy",
        "ingress.kubernetes.io/url-map",
        "cni.projectcalico.org/containerID",
        "cni.projectcalico.org/podIP",
        "cni.projectcalico.org/podIPs",
      ]
    }

    # Users write these too, so a plan asks whose one is if state holds it and the configuration does not.
    ignore {
      paths = [metadata.annotations, metadata.labels, "spec.**.metadata.annotations", "spec.**.metadata.labels"]
      keys  = ["cloud.google.com/neg", "*.spinnaker.io/*"]
    }
  }
}
