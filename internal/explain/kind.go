package explain

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/value"
)

// builtInKinds are the kinds that a masked trace is tested for, with its key, before state is asked for other kinds.
const builtInKinds = "APIService ClusterRole ClusterRoleBinding ConfigMap CronJob CustomResourceDefinition DaemonSet Deployment Endpoints " +
	"HorizontalPodAutoscaler Ingress IngressClass Job LimitRange MutatingWebhookConfiguration Namespace NetworkPolicy PersistentVolume " +
	"PersistentVolumeClaim Pod PodDisruptionBudget PriorityClass ReplicaSet ResourceQuota Role RoleBinding Secret Service ServiceAccount " +
	"StatefulSet StorageClass ValidatingWebhookConfiguration"

// kindOf returns the attribute that holds a Kubernetes manifest, and its kind. The kind is "" if there is none, or it stays masked.
func (s *study) kindOf(c *history.Change) (attribute, kind string) {
	first := c.First()
	for name, field := range first.Schema {
		if field.Type != cty.DynamicPseudoType || field.Computed || field.Sensitive {
			continue
		}
		subject := first.Core().Request.Prior
		if subject.IsNull() {
			subject = first.Core().Request.Config
		}
		manifest, _ := subject.Get(name) // What does not decode has no entries.
		if entries := value.Entries(manifest); value.IsPrimitive(entries["kind"]) && value.IsPrimitive(entries["apiVersion"]) {
			return name, s.unmaskKind(entries["kind"])
		}
	}
	return "", ""
}

func (s *study) unmaskKind(kind cty.Value) string {
	text := value.Text(kind)
	if !mask.Masked(kind) {
		return text
	}
	among := func(candidates []string) string {
		return strings.Join(slices.DeleteFunc(candidates, func(name string) bool { return s.Known.Token(cty.StringVal(name)) != s.Known.Token(kind) }), "")
	}
	if _, seen := s.kinds[text]; !seen {
		if s.kinds[text] = among(strings.Fields(builtInKinds)); s.kinds[text] == "" {
			s.kinds[text] = among(s.directory.Kinds())
		}
	}
	return s.kinds[text]
}
