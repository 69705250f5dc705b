package explain

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// builtInKinds are the kinds that a masked trace is tested for, with its key. Any other takes --trace-values.
const builtInKinds = "APIService ClusterRole ClusterRoleBinding ConfigMap CronJob CustomResourceDefinition DaemonSet Deployment Endpoints " +
	"HorizontalPodAutoscaler Ingress IngressClass Job LimitRange MutatingWebhookConfiguration Namespace NetworkPolicy PersistentVolume " +
	"PersistentVolumeClaim Pod PodDisruptionBudget PriorityClass ReplicaSet ResourceQuota Role RoleBinding Secret Service ServiceAccount " +
	"StatefulSet StorageClass ValidatingWebhookConfiguration"

// kindOf returns a when for the resource's kind, if its type holds Kubernetes objects of any kind and the trace shows which.
func (s *study) kindOf(c *history.Change) string {
	first := c.First()
	for name, field := range first.Schema {
		if field.Type != cty.DynamicPseudoType || field.Computed || field.Block || field.Sensitive {
			continue
		}
		request := first.Core().Request
		subject := request.Prior
		if subject.IsNull() {
			subject = request.Config
		}
		manifest, _ := subject.Get(name) // What does not decode has no entries.
		if entries := value.Entries(manifest); value.IsPrimitive(entries["kind"]) && value.IsPrimitive(entries["apiVersion"]) {
			return s.whenKindIs(name+".kind", entries["kind"])
		}
	}
	return ""
}

func (s *study) whenKindIs(path string, kind cty.Value) string {
	text := value.Text(kind)
	if when, seen := s.kinds[path+text]; seen {
		return when
	}
	candidates, when := []string{text}, ""
	if mask.Masked(kind) {
		candidates = strings.Fields(builtInKinds)
	}
	for _, candidate := range candidates {
		if is, _ := s.Known.Is(kind, candidate); is {
			when = path + " == " + rules.Quote(candidate)
		}
	}
	s.kinds[path+text] = when
	return when
}
