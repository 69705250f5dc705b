package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/corelog"
	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/plaintext"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/wire"
)

// openLog returns nil if the argument names a trace: a folder, or a file that starts as one.
func openLog(cmd *cobra.Command, name string) (*corelog.Log, error) {
	from := cmd.InOrStdin()
	if name != "-" {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			return nil, nil
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("opening the trace or the log: %w", err)
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	buffer := bufio.NewReader(plaintext.NewReader(from))
	head, _ := buffer.Peek(64) // A shorter file is fine.
	switch isTrace := bytes.HasPrefix(bytes.TrimLeft(head, " \r\n"), []byte(`{"format"`)); {
	case isTrace && name == "-":
		return nil, usageError("a trace is read more than once, so give its file and not -")
	case isTrace:
		return nil, nil
	}
	log, err := corelog.Read(buffer)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return &log, nil
}

func (e environment) explainLog(log corelog.Log, name string, site rulesSite, options explain.Options) (explain.Explanation, error) {
	explanation, found := explain.FromLog(log, site.file, e.installedIn(site), options)
	if !found {
		if name == "-" {
			name = "the input"
		}
		return explanation, fmt.Errorf("%s is not a trace from tfshim, and as a log it has no plan and no error about a provider's reply", name)
	}
	return explanation, nil
}

// installedIn starts only providers that the lock file names, whatever the log says, and each at most once.
// A provider that cannot be asked for its schema is taken for one that is not installed.
func (e environment) installedIn(site rulesSite) explain.Lookup {
	locked, _ := site.project.Locked()
	opened := map[string]*wire.Schemas{}
	return func(address, typeName string) explain.Installed {
		prefix, _, _ := strings.Cut(typeName, "_")
		found := explain.Installed{Address: cmp.Or(address, "registry.terraform.io/hashicorp/"+prefix)}
		for _, provider := range locked {
			source := settings.WithoutHost(provider.Address)
			if address != "" && !strings.EqualFold(source, settings.WithoutHost(address)) || address == "" && !strings.HasPrefix(path.Base(source), prefix) {
				continue
			}
			found.Address, found.Version = provider.Address, provider.Version
			if _, tried := opened[provider.Address]; !tried {
				opened[provider.Address], _, _ = e.schemasOf(site.project, site.file, provider.Address)
			}
			if schemas := opened[provider.Address]; schemas != nil {
				found.Resource, _ = schemas.Type(schema.Resource, typeName)
				found.Data, _ = schemas.Type(schema.Data, typeName)
			}
			if found.Resource != nil {
				break
			}
		}
		if typeName == "" {
			found.Address = address
		}
		return found
	}
}
