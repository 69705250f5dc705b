package rules

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// maxFiles is how many files one rules file can bring together.
const maxFiles = 64

// part is one of the files that make up a File.
type part struct {
	path string
	// info is nil for a text that is not on disk yet.
	info os.FileInfo
	// alone says that the file has `include = []`.
	alone bool
	// open says that its includes are still being read.
	open bool
}

func (p part) is(info os.FileInfo) bool { return p.info != nil && os.SameFile(p.info, info) }

// read adds the providers of a file, then those of the files that it includes: the nearer `upstream` wins.
func (f *File) read(d *decoder, path string, text []byte) {
	body := d.body(path, text)
	if body == nil {
		return
	}
	info, _ := os.Stat(path)
	include := body.Attributes["include"]
	index := len(f.parts)
	f.parts = append(f.parts, part{path: path, info: info, alone: include != nil && isEmptyList(include.Expr), open: true})
	f.auto = cmp.Or(f.auto, d.auto(&hclsyntax.Block{Body: body}))
	for _, provider := range d.providers(body, "include", "auto") {
		f.add(provider, path)
	}
	for name, at := range d.texts(&hclsyntax.Block{Body: body}, "include") {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		f.include(d, name, at)
	}
	f.parts[index].open = false
}

func (f *File) include(d *decoder, path string, at hcl.Range) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		d.fail(at, "No such rules file", fmt.Sprintf("%s is not a file that can be read. A relative path starts at the folder of the file that names it.", path))
		return
	}
	if i := slices.IndexFunc(f.parts, func(p part) bool { return p.is(info) }); i >= 0 {
		if f.parts[i].open {
			d.fail(at, "Rules files include each other", fmt.Sprintf("The include at %s:%d leads back to %s. Remove one of the includes.", at.Filename, at.Start.Line, f.parts[i].path))
		}
		return
	}
	if len(f.parts) == maxFiles {
		d.fail(at, "Too many rules files", fmt.Sprintf("Rules can come from at most %d files.", maxFiles))
		return
	}
	text, err := readText(path)
	if err != nil {
		d.fail(at, "Unreadable rules file", err.Error()+".")
		return
	}
	f.read(d, path, text)
}

// add leaves out the rules of a preset that another file has brought already.
// Since most rules files have one name, an included file's origins get its folder.
func (f *File) add(provider *Provider, path string) {
	folder := strings.TrimSuffix(relative(f.Path, path), filepath.Base(path))
	provider.Rules = slices.DeleteFunc(provider.Rules, func(rule *Rule) bool {
		return isPreset(rule.label.Filename) && slices.ContainsFunc(f.Providers, func(earlier *Provider) bool {
			return strings.EqualFold(earlier.Source, provider.Source) && slices.Contains(earlier.Presets, strings.TrimPrefix(rule.label.Filename, presetPrefix))
		})
	})
	for _, rule := range provider.Rules {
		if isPreset(rule.label.Filename) {
			continue
		}
		rule.Origin = folder + rule.Origin
		for _, verb := range rule.Verbs {
			verb.Origin = folder + verb.Origin
		}
	}
	f.Providers = append(f.Providers, provider)
}

// relative writes path as the file from would include it.
func relative(from, path string) string {
	if short, err := filepath.Rel(filepath.Dir(from), path); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}

// Hidden is a rules file that Find would come to if a nearer one were not there, and that is not included.
type Hidden struct {
	Path, By string
}

// Include returns the line that makes By include Path.
func (h Hidden) Include() string {
	return IncludeLine(h.By, h.Path)
}

// IncludeLine returns the line with which the file from includes path.
func IncludeLine(from, path string) string {
	return fmt.Sprintf("include = [%s]", Quote(relative(from, path)))
}

// Hides is for a file that Find gave. One that has `include = []` hides on purpose, which does not count.
func (f *File) Hides() (Hidden, bool) {
	for nearer := f.parts[0]; !nearer.alone; {
		farther, found := FindAbove(filepath.Dir(nearer.path))
		if !found {
			break
		}
		info, _ := os.Stat(farther)
		if nearer.is(info) {
			nearer.path = farther
			continue
		}
		i := slices.IndexFunc(f.parts, func(p part) bool { return p.is(info) })
		if i < 0 {
			return Hidden{Path: farther, By: nearer.path}, true
		}
		nearer = f.parts[i]
		nearer.path = farther
	}
	return Hidden{}, false
}
