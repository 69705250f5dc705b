package model

import "github.com/zclconf/go-cty/cty"

// A provider's default labels reach labels_all without passing through labels, as the aws provider's default_tags do.
// To the user and the oracle they are labels like any other. Only their names say that the provider's block sets them.

func defaultNames() []string { return []string{"meshD", "z"} }

// defaultsIn returns the labels that go in the provider's block.
func (s *setting) defaultsIn(config *node) *node {
	var defaults *node
	for _, name := range defaultNames() {
		if s.hasDefaults {
			defaults = defaults.set(name, config.get("labels").get(name).clone())
		}
	}
	return defaults
}

// removeDefaults leaves what goes in the resource's block.
func (s *setting) removeDefaults(config *node) {
	for _, name := range s.defaultsIn(config).names() {
		config.set("labels", config.get("labels").set(name, nil))
	}
}

// addDefaults gives the tree of a state or a plan what its labels_all says of the default labels.
func (s *setting) addDefaults(tree *node, state cty.Value) {
	if !s.hasDefaults || state.IsNull() {
		return
	}
	all := fromCty(s.root.field("labels"), state.GetAttr("labels_all"))
	for _, name := range defaultNames() {
		label := all.get(name)
		if all != nil && all.unknown {
			label = all
		}
		if label != nil {
			tree.put("labels", tree.get("labels").put(name, label))
		}
	}
}
