package state

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// minTelling is the length from which one text is not found inside another by chance.
const minTelling = 8

// hides reports whether path is at or inside a value that the schema or the configuration calls sensitive.
func (i Instance) hides(path cty.Path, fields schema.Object) bool {
	return fields.InSensitive(path) || slices.ContainsFunc(i.sensitive, func(marked cty.Path) bool {
		return len(marked) <= len(path) && slices.EqualFunc(marked, path[:len(marked)], sameStep)
	})
}

// sameStep takes a key for a name: state and the schema can disagree on whether a value is a map or an object.
func sameStep(a, b cty.PathStep) bool {
	keyA, _ := value.StepKey(a)
	keyB, _ := value.StepKey(b)
	return keyA == keyB && value.StepIndex(a) == value.StepIndex(b)
}

// isRevealedBy reports whether an id gives away one of the instance's sensitive values, or a value that the provider generated,
// such as the result of a random_string. Core marks no such id as sensitive, and the schema cannot know that a generated value is a password.
func (i Instance) isRevealedBy(id string, whole cty.Value, fields schema.Object) bool {
	for path, v := range cty.DeepValues(whole) {
		text := textOf(v)
		switch {
		case text == "":
		case i.hides(path, fields):
			if strings.Contains(id, text) || holds(text, id) || holdsDigest(id, text) {
				return true
			}
		case isGenerated(path, fields) && holds(id, text):
			return true
		}
	}
	return false
}

// isGenerated is for an attribute that only the provider sets, other than one whose name says that it identifies the object.
func isGenerated(path cty.Path, fields schema.Object) bool {
	name := value.TopLevel(path)
	lastWord := name[strings.LastIndex(name, "_")+1:]
	identifies := slices.Contains([]string{"id", "arn", "name", "link", "uid"}, lastWord) || name == "url"
	if len(path) != 1 || identifies {
		return false
	}
	return fields[name].Computed && !fields[name].Optional
}

// isUsedAsSecret reports whether a text is part of a secret, or holds a secret.
// The secrets are the sensitive outputs and the sensitive values of instances.
func (s State) isUsedAsSecret(text string) bool {
	return slices.ContainsFunc(s.secrets, func(secret string) bool { return holds(secret, text) || holds(text, secret) })
}

// WithSecretsOfSchemas adds the values that only a schema calls sensitive, which older cores do not mark in state.
// Where schemasOf has no schema for an instance, any of its values may be a secret.
func (s State) WithSecretsOfSchemas(schemasOf func(provider string) schema.Provider) State {
	s.secrets = slices.Clone(s.secrets)
	providers := map[string]schema.Provider{}
	for _, instance := range s.Instances {
		if instance.IsBuiltIn() {
			continue
		}
		if _, asked := providers[instance.Provider]; !asked {
			providers[instance.Provider] = schemasOf(instance.Provider)
		}
		s.secrets = append(s.secrets, instance.sensitiveTexts(providers[instance.Provider])...)
	}
	return s
}

// sensitiveTexts takes nil for a provider whose schemas are not known.
func (i Instance) sensitiveTexts(provider schema.Provider) []string {
	var texts []string
	if provider != nil {
		if fields, err := provider.Type(i.Kind, i.Type); err == nil && fields != nil {
			for path, v := range cty.DeepValues(i.part(fields, fields.Names())) {
				if text := textOf(v); text != "" && fields.InSensitive(path) {
					texts = append(texts, text)
				}
			}
			return texts
		}
	}
	for _, stored := range i.attributes {
		texts = append(texts, textsInJSON(stored, nil)...)
	}
	return texts
}

// markedTexts needs no schema, so it serves for the instances of any provider.
func (i Instance) markedTexts() []string {
	var texts []string
	for _, path := range i.sensitive {
		if len(path) > 0 {
			texts = append(texts, textsInJSON(i.attributes[value.TopLevel(path)], path[1:])...)
		}
	}
	return texts
}

// textsInJSON returns the texts at a path. State wraps a dynamically typed value in an object with its type.
func textsInJSON(stored json.RawMessage, path cty.Path) []string {
	var loose ctyjson.SimpleJSONValue
	if loose.UnmarshalJSON(stored) != nil {
		return nil
	}
	if marked := value.At(loose.Value, path); marked != cty.NilVal {
		return textsIn(marked)
	}
	return textsIn(value.At(value.Entries(loose.Value)["value"], path))
}

func textsIn(v cty.Value) []string {
	if text := textOf(v); text != "" {
		return []string{text}
	}
	var texts []string
	for _, child := range value.Children(v) {
		texts = append(texts, textsIn(child)...)
	}
	return texts
}

// textOf is "" for all but a string or a number.
func textOf(v cty.Value) string {
	if !value.IsPrimitive(v) || v.Type() == cty.Bool {
		return ""
	}
	return value.Text(v)
}

func holds(whole, part string) bool {
	return whole == part || len(part) >= minTelling && strings.Contains(whole, part)
}

// holdsDigest finds an id that a guess at the secret could be tested against, as that of a local_sensitive_file.
func holdsDigest(id, secret string) bool {
	data := []byte(secret)
	digests := []string{fmt.Sprintf("%x", md5.Sum(data)), fmt.Sprintf("%x", sha1.Sum(data)), fmt.Sprintf("%x", sha256.Sum256(data))}
	return slices.ContainsFunc(digests, func(digest string) bool { return strings.Contains(id, digest) })
}
