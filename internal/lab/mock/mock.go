// Package mock imitates the few cloud APIs that scenarios point released providers at.
// Each mock shows everything that it holds at GET /state.
package mock

import (
	"encoding/json"
	"net/http"
	"sync"
)

// oneAtATime spares the handlers their own locking.
func oneAtATime(handler http.Handler) http.Handler {
	var mu sync.Mutex
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		handler.ServeHTTP(w, r)
	})
}

// decode reads the request's JSON, or answers 400 and returns false.
func decode(w http.ResponseWriter, r *http.Request, body any) bool {
	err := json.NewDecoder(r.Body).Decode(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
