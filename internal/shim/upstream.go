package shim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// Upstream is the provider, with what it always answers the same way kept on disk. Core starts a provider
// several times a run, often only for its schema, and such a process never has to start upstream at all.
type Upstream struct {
	Protocol *wire.Protocol

	connect  func() (grpc.ClientConnInterface, int, error)
	cache    cache.Dir
	identity string
	started  atomic.Bool
	direct   proxy.Proxy

	mu      sync.Mutex
	answers map[wire.RPC][]byte
	schemas *wire.Schemas
	// owed is set once core believes that this process has been asked for its schema.
	owed atomic.Bool
	// verified is set once the cached schema needs no check: upstream has given its own, or the cache has none.
	verified atomic.Bool
	// stale is set once upstream has given another schema than the cache did.
	stale atomic.Bool
	// standing is read once, so that a process takes both of its schemas from the same source.
	standing func() standing
}

// NewUpstream learns the protocol version, from the cache if it can. The identity must hold all that a schema can
// depend on: the binary's digest, and the Outline of its environment.
func NewUpstream(connect func() (grpc.ClientConnInterface, int, error), dir cache.Dir, identity []string) (*Upstream, error) {
	key := cache.KeyOf(identity...)
	u := &Upstream{connect: connect, cache: dir, identity: string(key[:]), answers: map[wire.RPC][]byte{}}
	u.standing = sync.OnceValue(u.readStanding)
	u.direct.Upstream = func() (grpc.ClientConnInterface, error) {
		u.started.Store(true)
		connection, _, err := connect()
		return connection, err
	}
	cached, _ := dir.Get(u.key("protocol"))
	version, err := strconv.Atoi(string(cached))
	if err != nil {
		u.started.Store(true)
		_, version, err = connect()
		if err != nil {
			return nil, err
		}
		dir.Put(u.key("protocol"), []byte(strconv.Itoa(version)))
	}
	u.Protocol, err = wire.NewProtocol(version)
	return u, err
}

// The last part is the entries' format.
func (u *Upstream) key(name string) cache.Key { return cache.KeyOf(u.identity, name, "1") }

// An entry starts with its kind. Core asks every provider for identity schemas, and older ones say Unimplemented.
const (
	replied       = 'r'
	unimplemented = 'u'
)

// answer returns the reply to an RPC whose request is empty and whose reply never changes.
func (u *Upstream) answer(ctx context.Context, rpc wire.RPC) ([]byte, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	entry, known := u.answers[rpc]
	if !known && u.standing().trusted {
		entry, known = u.cache.Get(u.key(string(rpc)))
	}
	if !known || len(entry) == 0 {
		reply, err := u.direct.Invoke(ctx, u.Protocol.Method(rpc), nil)
		switch {
		case status.Code(err) == codes.Unimplemented:
			entry = append([]byte{unimplemented}, status.Convert(err).Message()...)
		case err != nil:
			return nil, err
		default:
			entry = slices.Concat(append(proxy.Message{{replied}}, reply...)...)
			if rpc == wire.GetSchema {
				u.verified.Store(true)
			}
			if wire.HasError(u.Protocol.Diagnostics(rpc, entry[1:])) {
				return entry[1:], nil
			}
		}
		u.keep(rpc, entry)
	}
	u.answers[rpc] = entry
	if entry[0] == unimplemented {
		return nil, status.Error(codes.Unimplemented, string(entry[1:]))
	}
	return entry[1:], nil
}

// Schemas returns upstream's own schemas. Core asks only one of a run's processes, so the shim must get them itself.
func (u *Upstream) Schemas(ctx context.Context) (*wire.Schemas, error) {
	reply, err := u.answer(ctx, wire.GetSchema)
	if err != nil {
		return nil, fmt.Errorf("getting the provider's schema: %w", err)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.schemas == nil {
		if wire.HasError(u.Protocol.Diagnostics(wire.GetSchema, reply)) {
			return nil, errors.New("the provider reported an error in place of its schema")
		}
		u.schemas, err = u.Protocol.DecodeSchemas(reply)
	}
	return u.schemas, err
}

// connection returns the connection to upstream. If the cache answered core's GetSchema, upstream is first asked for its schema
// in two cases. A provider may depend on that call, unless it declares the call optional. And a small schema is cheap to check.
func (u *Upstream) connection() (grpc.ClientConnInterface, error) {
	connection, err := u.direct.Upstream()
	if err != nil {
		return nil, err
	}
	due := u.stale.Load() || u.isSmall()
	if !due && u.owed.Load() && !u.verified.Load() {
		schemas, err := u.Schemas(context.Background())
		if err != nil {
			return nil, err
		}
		due = !schemas.Optional()
	}
	if due {
		return connection, u.verify()
	}
	return connection, nil
}

// Outline returns as much of an environment as a schema depends on: which variables are set, since an attribute can
// turn optional then, and the values that switch something on or off. A CI job's number and credentials are left out.
func Outline(variables []string) []string {
	switches := []string{"", "0", "1", "f", "t", "n", "y", "false", "true", "no", "yes", "off", "on", "disabled", "enabled"}
	outline := make([]string, len(variables))
	for i, variable := range variables {
		name, setting, _ := strings.Cut(variable, "=")
		outline[i] = name
		if slices.Contains(switches, strings.ToLower(setting)) {
			outline[i] = variable
		}
	}
	slices.Sort(outline)
	return outline
}
