package mock

import (
	"io"
	"net/http"
)

// Backend is a server for Terraform's http backend, with one state at /state and its lock at /lock.
//
// A state that is put at /next takes the place of the current one just before the next lock is granted,
// as when another job's apply ends while a command waits for the lock.
func Backend() http.Handler {
	var current, next []byte
	locked := false
	mux := http.NewServeMux()
	mux.HandleFunc("GET /state", func(w http.ResponseWriter, r *http.Request) {
		if current == nil {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(current)
	})
	mux.HandleFunc("POST /state", func(_ http.ResponseWriter, r *http.Request) { current, _ = io.ReadAll(r.Body) })
	mux.HandleFunc("PUT /next", func(_ http.ResponseWriter, r *http.Request) { next, _ = io.ReadAll(r.Body) })
	mux.HandleFunc("LOCK /lock", func(w http.ResponseWriter, _ *http.Request) {
		if locked {
			reply(w, http.StatusLocked, struct{}{})
			return
		}
		if next != nil {
			current, next = next, nil
		}
		locked = true
	})
	mux.HandleFunc("UNLOCK /lock", func(http.ResponseWriter, *http.Request) { locked = false })
	return oneAtATime(mux)
}
