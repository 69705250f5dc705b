package rules

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfshim/tfshim/normalize"
)

// Identity tells a verb from others across runs, root modules and checkouts, which its Origin does not.
type Identity struct {
	// File is a preset's name, or the path from InRepository.
	File string
	// Digest covers the verb's text and what its rule selects. It stays the same when the lines move.
	Digest string
}

// Identities returns those of the set's verbs, inert ones included.
func (s Set) Identities() func(*normalize.Verb) Identity {
	blocks := map[hcl.Range]hcl.Range{}
	for name, text := range s.sources {
		if body, _ := parseBody(name, text); body != nil {
			addBlocks(blocks, body)
		}
	}
	files, identities := map[string]string{}, map[*normalize.Verb]Identity{}
	for _, rules := range [][]*Rule{s.Rules, s.Inert} {
		for _, rule := range rules {
			for _, verb := range rule.Verbs {
				at := rule.written[verb].block
				name := at.Filename
				if files[name] == "" {
					files[name] = InRepository(name)
				}
				text := fmt.Appendf(nil, "%s %s %s", rule.Kind, rule.Types, blocks[at].SliceBytes(s.sources[name]))
				if rule.When != nil {
					text = append(text, rule.When.Text...)
				}
				digest := sha256.Sum256(bytes.Join(bytes.Fields(text), nil))
				identities[verb] = Identity{File: files[name], Digest: fmt.Sprintf("%x", digest[:6])}
			}
		}
	}
	return func(verb *normalize.Verb) Identity { return identities[verb.Unbound()] }
}

// addBlocks maps the range of each block's type to that of the whole block.
func addBlocks(blocks map[hcl.Range]hcl.Range, body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		blocks[block.TypeRange] = block.Range()
		addBlocks(blocks, block.Body)
	}
}

// InRepository writes an absolute path from its repository's root, so that all checkouts agree on it.
// Any other path stays as it is.
func InRepository(path string) string {
	for root := path; filepath.IsAbs(root) && filepath.Dir(root) != root; root = filepath.Dir(root) {
		if isRepository(root) {
			short, _ := filepath.Rel(root, path)
			return filepath.ToSlash(short)
		}
	}
	return path
}

// IsPreset says whether an Origin or an Identity's File is in a preset.
func IsPreset(origin string) bool { return isPreset(origin) }
