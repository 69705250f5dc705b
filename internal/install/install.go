// Package install sends core to the shim through dev_overrides in the CLI config: for one command in a Session, or for good
// with Install. It reads that config as core does, and says by which way core reaches a provider.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/hcl/ast"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

const installComment = "# Added by `tfshim install`; `tfshim uninstall` removes it.\n"

// Install adds overrides for the addresses to the user's CLI config, beside those of earlier calls,
// and returns the file that holds them. It also makes a link named terraform, and refuses where `init` needs that link
// and PATH would not lead to it.
func (u User) Install(core workdir.Core, addresses []string, shim string) (string, error) {
	if u.Home == "" {
		return "", errors.New("there is no home directory to keep the overrides in")
	}
	if wouldExpand(core, u.overridesDir()) {
		return "", fmt.Errorf(`the "$" in %s would be a variable to Terraform. Use "tfshim run" or a link, or write the entry by hand for another folder`, u.overridesDir())
	}
	settings := u.config(core)
	if err := errors.Join(settings.skipped...); err != nil {
		return "", err
	}
	file := settings.fileToEdit(u.mainConfig(core))
	ours := settings.overrides()
	for _, address := range addresses {
		if dir, taken := ours[address]; taken && !u.isInstalled(dir) {
			return "", fmt.Errorf("%s already overrides %s with %s. Remove that entry. To keep using that build, set the provider's `upstream` argument in the rules to its path",
				file.path, address, dir)
		}
		ours[address] = filepath.Join(u.overridesDir(), address)
	}
	maps.DeleteFunc(ours, func(_, dir string) bool { return !u.isInstalled(dir) })
	if file.isJSON() {
		return "", fmt.Errorf("%s is JSON, which tfshim does not edit: write the dev_overrides entry by hand, or use `tfshim run`", file.path)
	}

	record, err := u.readRecord()
	if err != nil {
		return "", err
	}
	bare, err := u.withoutInstall(file, record)
	if err != nil {
		return "", err
	}
	at, inserted := bare.insertion(ours, u.impliedMirrors(core))
	text := bare.text[:at] + inserted + bare.text[at:]
	if _, err := parseConfig(file.path, text); err != nil {
		return "", fmt.Errorf("the edit would break the file, so it was not made: %w", err)
	}

	if exposed := u.seenByTerraform(file.path, slices.Sorted(maps.Keys(ours))); len(exposed) > 0 {
		if err := u.checkInit(exposed); err != nil {
			return "", err
		}
		if err := u.linkTerraform(shim); err != nil {
			return "", err
		}
	}
	// The config comes last: until then, core sees nothing of this.
	for address := range ours {
		if _, err := linkPlugin(u.overridesDir(), address, shim); err != nil {
			return "", err
		}
	}
	record.Edits[file.path] = edit{Inserted: inserted, Created: record.Edits[file.path].Created || !disk.Exists(file.path)}
	if err := u.writeRecord(record); err != nil {
		return "", err
	}
	return file.path, disk.Replace(file.path, []byte(text))
}

// fileToEdit picks the file whose provider_installation block counts, or else the main file.
func (c config) fileToEdit(main string) configFile {
	if all := c.installations(); len(all) > 0 {
		return all[0].file
	}
	if len(c.files) > 0 && c.files[0].path == main {
		return c.files[0]
	}
	return configFile{path: main}
}

// insertion returns one piece of text that adds the overrides, and where it goes.
// Core accepts several dev_overrides blocks, as long as they come before the other methods.
func (f configFile) insertion(overrides map[string]string, impliedMirrors []string) (at int, text string) {
	if all := f.installations(); len(all) > 0 {
		at = f.offset(bodyOf(all[0].block).Lbrace) + 1
		text = "  " + installComment + overridesText(overrides, "  ")
		rest, _, _ := strings.Cut(f.text[at:], "\n")
		if code := strings.TrimSpace(rest); code == "" || strings.HasPrefix(code, "#") || strings.HasPrefix(code, "//") {
			at += len(rest) + 1
		} else {
			text = "\n" + text
		}
	} else {
		at = len(f.text)
		text = installComment + installationBlock + " {\n" + overridesText(overrides, "  ") + defaultMethods(impliedMirrors) + "}\n"
		if at > 0 {
			text = "\n" + text
		}
	}
	if strings.Contains(f.text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return at, text
}

// defaultMethods spells out what core does with no provider_installation block: it takes
// the providers in its implied mirrors from there alone, and all others from their registries.
func defaultMethods(impliedMirrors []string) string {
	var text strings.Builder
	var mirrored []string
	for _, mirror := range impliedMirrors {
		if !disk.Exists(mirror) {
			continue
		}
		text.WriteString("  filesystem_mirror {\n    path = " + quote(mirror) + "\n  }\n")
		dirs, _ := fs.Glob(os.DirFS(mirror), "*/*/*")
		for _, dir := range dirs {
			if address, ok := workdir.AddressOfDir(dir, workdir.TypeOf(dir)); ok {
				mirrored = append(mirrored, quote(address))
			}
		}
	}
	if len(mirrored) == 0 {
		return text.String() + "  direct {}\n"
	}
	return text.String() + "  direct {\n    exclude = [" + strings.Join(mirrored, ", ") + "]\n  }\n"
}

// withoutInstall takes out the recorded text. If someone has edited that, it takes out only our entries.
func (u User) withoutInstall(file configFile, r record) (configFile, error) {
	if inserted := r.Edits[file.path].Inserted; inserted != "" {
		if before, after, found := strings.Cut(file.text, inserted); found {
			// What the user wrote after our block must not join a last line that had no line end.
			lacksLineEnd := before != "" && !strings.HasSuffix(before, "\n")
			if strings.Contains(inserted, installationBlock) && after != "" && lacksLineEnd {
				before += "\n"
			}
			cut, err := parseConfig(file.path, before+after)
			if err != nil {
				return cut, err
			}
			file = cut
		}
	}
	if file.isJSON() {
		return file, nil
	}
	text := file.text
	for _, block := range slices.Backward(file.installations()) {
		for _, entry := range slices.Backward(block.overrides(workdir.Terraform)) {
			if u.isInstalled(entry.dir) {
				dir := entry.entry.Val.(*ast.LiteralType).Token
				text = cutEntry(text, file.offset(entry.entry.Pos()), file.offset(dir.Pos)+len(dir.Text))
			}
		}
	}
	return parseConfig(file.path, text)
}

// cutEntry removes text[start:end] with its comma, and its line if nothing else is on it.
func cutEntry(text string, start, end int) string {
	before, after := strings.TrimRight(text[:start], " \t"), strings.TrimPrefix(strings.TrimLeft(text[end:], " \t"), ",")
	if rest, following, found := strings.Cut(after, "\n"); found && strings.HasSuffix(before, "\n") && strings.TrimSpace(rest) == "" {
		return before + following
	}
	return text[:start] + after
}

// Uninstall removes all that Install added, for either core, and returns the files that it changed.
func (u User) Uninstall() ([]string, error) {
	record, err := u.readRecord()
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(slices.Collect(maps.Keys(record.Edits)), u.configPaths(workdir.Terraform), u.configPaths(workdir.OpenTofu))
	slices.Sort(paths)
	var changed []string
	for _, path := range slices.Compact(paths) {
		edited, err := u.uninstallFrom(path, record)
		if err != nil {
			return changed, err
		}
		if edited {
			changed = append(changed, path)
		}
	}
	if u.Home == "" {
		return changed, nil
	}
	if err := errors.Join(u.unlinkTerraform(), os.RemoveAll(u.overridesDir()), os.RemoveAll(u.recordPath())); err != nil {
		return changed, err
	}
	_ = os.Remove(u.installDir()) // It stays if the user keeps something else there.
	return changed, nil
}

func (u User) uninstallFrom(path string, r record) (edited bool, err error) {
	if !disk.Exists(path) {
		return false, nil
	}
	file, err := readConfig(path)
	if err != nil {
		return false, err
	}
	bare, err := u.withoutInstall(file, r)
	switch {
	case err != nil || bare.text == file.text:
		return false, err
	case bare.text == "" && r.Edits[path].Created:
		return true, os.Remove(path)
	}
	return true, disk.Replace(path, []byte(bare.text))
}
