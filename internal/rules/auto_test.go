package rules

import (
	"slices"
	"strings"
	"testing"
)

func TestAutoUsesOnlyPresetsThatNeedNoClaim(t *testing.T) {
	var none *File
	var used []string
	for _, provider := range []string{"aws", "google", "helm", "kubernetes", "kubernetes-alpha", "time", "other"} {
		for _, rule := range none.SelectWithAuto("registry.terraform.io/hashicorp/"+provider, "", AutoSwitches{On: true}).Auto.Rules {
			name, _, _ := strings.Cut(strings.TrimPrefix(rule.Origin, "auto, preset "), ":")
			used = append(used, name)
		}
	}
	want := []string{
		"google/node-pool-defaults", "kubernetes/manifest-empty-values", "kubernetes/manifest-job-labels", "kubernetes/manifest-quantities", "time/unknown-inputs",
	}
	if got := slices.Compact(used); !slices.Equal(got, want) {
		t.Errorf("auto uses %v", got)
	}
}

func TestAutoIsPartOfTheDigest(t *testing.T) {
	digest := func(text, version string, switches AutoSwitches) string {
		file, err := Parse(FileName, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return file.SelectWithAuto("registry.terraform.io/hashicorp/time", version, switches).Digest()
	}
	flagged := digest("", "", AutoSwitches{On: true})
	for name, got := range map[string]string{
		"the top of the file":   digest("auto = true", "", AutoSwitches{}),
		"a provider block":      digest("auto = false\nprovider \"hashicorp/time\" { auto = true }", "", AutoSwitches{}),
		"a file from Windows":   digest("\ufeffauto=true\r\n", "", AutoSwitches{}),
		"a version that is set": digest("", "0.14.0", AutoSwitches{On: true}),
	} {
		if got != flagged {
			t.Errorf("%s gives another digest than the flag", name)
		}
	}
	if flagged == "" || flagged == digest("", "", AutoSwitches{On: true, NoPresets: true}) {
		t.Errorf("the digest under auto is %q, also with no presets", flagged)
	}
	if got := digest(`provider "hashicorp/time" { auto = false }`, "", AutoSwitches{On: true}); got != "" {
		t.Errorf("with auto off the digest is %q", got)
	}
}
