package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const digested = `provider "hashicorp/aws" {
  postpone { message = "no region" }
  resource "aws_vpc" {
    when = contains(["a b", "c"], name)
    ignore {
      paths = [tags, tags_all]
      keys  = ["team"]
    }
    equivalent "case" { paths = [name] }
  }
}
`

func digestOfText(t *testing.T, path, text string) string {
	t.Helper()
	file, err := Parse(path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Select("registry.terraform.io/hashicorp/aws", "5.0.0").Digest()
}

// Saved plans and wrapped packages hold digests, so the digest of these rules must never change.
func TestAStoredDigestStillFits(t *testing.T) {
	if got := digestOfText(t, FileName, digested); got != "761379252452b2f2bf213b9eb95d80b79b0590840855543e61add31c5f6333b8" {
		t.Errorf("got %s", got)
	}
}

func TestADigestChangesOnlyWithWhatTheRulesDo(t *testing.T) {
	for name, c := range map[string]struct {
		old, new string
		changes  bool
	}{
		"a comment":               {`"c"]`, `/* why */ "c"]`, false},
		"a reason":                {"    when", "reason = \"why\"\nwhen", false},
		"a list over many lines":  {`["a b", "c"]`, "[\n\"a b\", # why\n\"c\",\n]", false},
		"CRLF":                    {"\n", "\r\n", false},
		"a byte-order mark":       {"provider ", "\ufeffprovider ", false},
		"paths quoted, reordered": {"[tags, tags_all]", `["tags_all", tags]`, false},
		"another provider's rule": {"provider ", "provider \"hashicorp/time\" { use = [\"time/unknown-inputs\"] }\nprovider ", false},
		"space in a string":       {`"a b"`, `"ab"`, true},
		"a key":                   {`"team"`, `"teams"`, true},
		"a path":                  {"[tags, tags_all]", "[tags]", true},
		"a type":                  {"aws_vpc", "aws_*", true},
		"a kind of spelling":      {`"case"`, `"json"`, true},
		"an owner":                {"      keys", "owner = \"others\"\nkeys", true},
		"a version range":         {"    when", "versions = \"< 4\"\nwhen", true},
		"a provider's postpone":   {"no region", "no host", true},
	} {
		edited := digestOfText(t, "elsewhere/rules.hcl", strings.ReplaceAll(digested, c.old, c.new))
		if changed := edited != digestOfText(t, FileName, digested); changed != c.changes {
			t.Errorf("%s: the digest changed: %t", name, changed)
		}
	}
}

func TestADigestIsTheSameWhereverARuleStands(t *testing.T) {
	preset, err := FindPreset("aws/tags-all")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shared.hcl"), []byte(digested), 0o600); err != nil {
		t.Fatal(err)
	}
	byName := digestOfText(t, filepath.Join(dir, FileName), "include = [\"shared.hcl\"]\nprovider \"hashicorp/aws\" { use = [\"aws/tags-all\"] }")
	if writtenOut := digestOfText(t, FileName, digested+preset.Text); byName != writtenOut || byName == digestOfText(t, FileName, digested) {
		t.Errorf("by name %s, written out %s", byName, writtenOut)
	}
}

func TestNoRulesHaveNoDigest(t *testing.T) {
	if got := digestOfText(t, FileName, `provider "hashicorp/aws" {}`) + (Set{}).Digest(); got != "" {
		t.Errorf("got %s", got)
	}
}
