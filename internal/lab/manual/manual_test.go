package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
)

// pages returns the sections of every page by its path, and makes the repository's root the working directory.
func pages(t *testing.T) map[string][]Section {
	t.Chdir(filepath.Join("..", "..", ".."))
	all := map[string][]Section{}
	for _, path := range append(glob(t, "docs/*/*.md"), "README.md", "CHANGELOG.md") {
		sections, err := Read(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = sections
	}
	return all
}

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing fits %s: %v", pattern, err)
	}
	return paths
}

func TestEveryLinkResolves(t *testing.T) {
	all := pages(t)
	for page, sections := range all {
		for _, section := range sections {
			for _, link := range section.Links() {
				if !resolves(all, page, link) {
					t.Errorf("%s, under %q: %s leads nowhere", page, section.Heading, link)
				}
			}
		}
	}
}

func resolves(all map[string][]Section, page, link string) bool {
	if strings.HasPrefix(link, "https://") {
		return true
	}
	file, anchor, _ := strings.Cut(link, "#")
	if file != "" {
		page = filepath.Join(filepath.Dir(page), file)
	}
	if anchor == "" {
		_, err := os.Stat(page)
		return err == nil
	}
	return slices.ContainsFunc(all[page], func(section Section) bool { return section.Anchor() == anchor })
}

func TestTheREADMELinksToEveryPage(t *testing.T) {
	all := pages(t)
	linked := []string{"README.md"}
	for _, section := range all["README.md"] {
		linked = append(linked, section.Links()...)
	}
	for page := range all {
		if !slices.Contains(linked, filepath.ToSlash(page)) {
			t.Errorf("the README has no link to %s", page)
		}
	}
}

func TestUsersPagesSayTerraformAndTheProvider(t *testing.T) {
	contributorsWord := regexp.MustCompile(`(?i)\b(core|upstream)\b`)
	for page, sections := range pages(t) {
		if folder := filepath.Base(filepath.Dir(page)); folder != "guides" && folder != "reference" || filepath.Base(page) == "glossary.md" {
			continue
		}
		for _, section := range sections {
			if word := contributorsWord.FindString(section.Heading + " " + section.withoutCode()); word != "" {
				t.Errorf("%s, under %q: users do not know the word %q", page, section.Heading, word)
			}
		}
	}
}

func TestAScenarioRunsEverySectionWithSteps(t *testing.T) {
	all := pages(t)
	var scenarios strings.Builder
	for _, path := range glob(t, "testdata/*.txtar") {
		scenarios.WriteString(must.Read(t, path))
	}
	for page, sections := range all {
		for _, section := range sections {
			command := "\nguide " + filepath.ToSlash(page) + " '" + strings.ReplaceAll(section.Heading, "'", "''") + "'\n"
			if slices.ContainsFunc(section.Blocks, isRunnable) && !strings.Contains(scenarios.String(), command) {
				t.Errorf("no scenario has the line: %s", strings.TrimSpace(command))
			}
		}
	}
}

func isRunnable(block Block) bool {
	name, _ := block.File()
	return name != "" || len(block.Steps()) > 0
}
