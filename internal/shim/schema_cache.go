package shim

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/wire"
)

// The cache's key cannot cover all that a schema may depend on, such as a file or a server. So a cached schema is compared
// with upstream's own whenever asking is cheap, and after a failure. A schema that has ever differed is not cached again.

const (
	// smallSchema is the size up to which asking for a schema costs little beside starting the provider.
	smallSchema = 128 << 10
	// maxSchemaAge is how long a cached schema is trusted. A stale schema may cause only errors in core, which a plugin never sees.
	maxSchemaAge = 24 * time.Hour
)

var errStaleSchema = errors.New("the schema that Terraform got from tfshim's cache (TFSHIM_CACHE) differs from the provider's own. " +
	"tfshim no longer caches this schema, so run the command again")

// standing is what is noted beside a provider's cached schemas.
type standing struct {
	Fetched time.Time `json:"fetched"`
	Size    int       `json:"size"`
	// Varies says that the schema has changed under one key.
	Varies bool `json:"varies,omitempty"`
	// trusted says that the schemas may be given to core.
	trusted bool
}

func failureKey() cache.Key { return cache.KeyOf("last failed run") }

// DoubtSchemas has every cached schema fetched again before its next use. It is for a run that has failed: core rejects
// an argument or a type that a stale schema lacks without a word to the provider.
func DoubtSchemas(dir cache.Dir) { dir.Put(failureKey(), []byte(time.Now().Format(time.RFC3339Nano))) }

func (u *Upstream) readStanding() standing {
	// What is missing or unreadable stays zero, and a schema with no time is not trusted.
	var noted standing
	var failed time.Time
	text, _ := u.cache.Get(u.key("standing"))
	_ = json.Unmarshal(text, &noted)
	text, _ = u.cache.Get(failureKey())
	_ = failed.UnmarshalText(text)
	noted.trusted = noted.Fetched.After(failed) && time.Since(noted.Fetched).Abs() < maxSchemaAge
	return noted
}

func (u *Upstream) note(s standing) {
	// Only a year past 9999 does not encode.
	text, _ := json.Marshal(s)
	u.cache.Put(u.key("standing"), text)
}

// keep stores an answer that upstream has just given.
func (u *Upstream) keep(rpc wire.RPC, entry []byte) {
	if u.standing().Varies {
		return
	}
	if rpc == wire.GetSchema && !u.standing().trusted {
		if old, found := u.cache.Get(u.key(string(rpc))); found && !u.sameEntry(old, entry) {
			u.neverCache()
			return
		}
		// The cached identity schemas were fetched with the old schema, and may be stale too.
		u.cache.Remove(u.key(string(wire.GetIdentitySchemas)))
	}
	u.cache.Put(u.key(string(rpc)), entry)
	if rpc == wire.GetSchema {
		u.note(standing{Fetched: time.Now(), Size: len(entry)})
	}
}

func (u *Upstream) sameEntry(a, b []byte) bool {
	if len(a) == 0 || a[0] != b[0] {
		return false
	}
	return a[0] != replied || u.Protocol.SameSchemas(a[1:], b[1:])
}

func (u *Upstream) neverCache() {
	u.note(standing{Varies: true})
	for _, rpc := range []wire.RPC{wire.GetSchema, wire.GetIdentitySchemas} {
		u.cache.Remove(u.key(string(rpc)))
	}
}

func (u *Upstream) isSmall() bool { return u.standing().trusted && u.standing().Size <= smallSchema }

// verify asks upstream for its schema, once, and compares it with the one that core got from the cache,
// here or in another process of the run.
func (u *Upstream) verify() error {
	if !u.verified.Load() && u.standing().trusted {
		if err := u.compare(); err != nil {
			return err
		}
	}
	if u.stale.Load() {
		return errStaleSchema
	}
	return nil
}

func (u *Upstream) compare() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.verified.Load() {
		return nil
	}
	cached, found := u.answers[wire.GetSchema]
	if !found {
		cached, found = u.cache.Get(u.key(string(wire.GetSchema)))
	}
	if found {
		reply, err := u.direct.Invoke(context.Background(), u.Protocol.Method(wire.GetSchema), nil)
		if err != nil {
			return err
		}
		if !u.sameEntry(cached, append([]byte{replied}, reply.Bytes()...)) {
			u.stale.Store(true)
			u.neverCache()
		}
	}
	u.verified.Store(true)
	return nil
}
