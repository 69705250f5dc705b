package explain

import (
	"encoding/json"
	"time"
)

// Whence is where in the input something was seen.
type Whence struct {
	// Calls are for `trace show --call`.
	Calls []string `json:"calls"`
	// Addresses and Commands are only from a log. The commands keep a resource that is tainted, or bring back one that was lost.
	Addresses []string `json:"addresses,omitempty"`
	Commands  []string `json:"commands,omitempty"`
	// Last is when the process of the last call started.
	Last time.Time `json:"-"`
}

func (w *Whence) whence() *Whence { return w }

// merger makes one entry of those that differ only in their Whence.
type merger[T Finding | Account, P interface {
	*T
	whence() *Whence
}] struct {
	entries []T
	index   map[string]int
}

func (m *merger[T, P]) add(entries ...T) {
	if m.index == nil {
		m.index = map[string]int{}
	}
	for _, entry := range entries {
		own := *P(&entry).whence()
		*P(&entry).whence() = Whence{Calls: []string{}}
		key, _ := json.Marshal(entry) // It has only strings.
		i, seen := m.index[string(key)]
		if !seen {
			i, m.index[string(key)], m.entries = len(m.entries), len(m.entries), append(m.entries, entry)
		}
		all := P(&m.entries[i]).whence()
		all.Calls, all.Addresses, all.Commands = append(all.Calls, own.Calls...), append(all.Addresses, own.Addresses...), append(all.Commands, own.Commands...)
		if own.Last.After(all.Last) {
			all.Last = own.Last
		}
	}
}

// list is never nil, which JSON would show as null.
func (m *merger[T, P]) list() []T { return append([]T{}, m.entries...) }

type findingList = merger[Finding, *Finding]
