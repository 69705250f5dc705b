package mock

import "net/http"

type intentions struct {
	Kind, Name string
	Sources    []map[string]any
}

// Consul serves the configuration entries that hold a service's intentions. As Consul does, it gives each source a Type and a Precedence.
func Consul() http.Handler {
	entries := map[string]intentions{}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /state", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, entries) })
	mux.HandleFunc("PUT /v1/config", func(w http.ResponseWriter, r *http.Request) {
		var entry intentions
		if !decode(w, r, &entry) {
			return
		}
		for _, source := range entry.Sources {
			source["Type"], source["Precedence"] = "consul", 9
		}
		entries[entry.Name] = entry
		reply(w, http.StatusOK, true)
	})
	mux.HandleFunc("GET /v1/config/service-intentions/{name}", func(w http.ResponseWriter, r *http.Request) {
		if entry, found := entries[r.PathValue("name")]; found {
			reply(w, http.StatusOK, entry)
		} else {
			http.NotFound(w, r)
		}
	})
	return oneAtATime(mux)
}
