package mock

import (
	"encoding/json"
	"net/http"
	"strconv"
)

type firewall struct {
	Name         string          `json:"name"`
	Description  string          `json:"description,omitempty"`
	Network      string          `json:"network"`
	Direction    string          `json:"direction"`
	Priority     int             `json:"priority"`
	SourceRanges []string        `json:"sourceRanges"`
	Allowed      json.RawMessage `json:"allowed"`
	SelfLink     string          `json:"selfLink"`
	LogConfig    struct {
		Enable bool `json:"enable"`
		// Always sent, so logging that was turned on without it comes back as a block with nothing in it.
		Metadata string `json:"metadata"`
	} `json:"logConfig"`
}

type serviceAccount struct {
	Name        string `json:"name"`
	Email       string `json:"email"`
	ProjectID   string `json:"projectId"`
	UniqueID    string `json:"uniqueId"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description,omitempty"`
}

type project struct {
	Firewalls map[string]*firewall       `json:"firewalls"`
	Accounts  map[string]*serviceAccount `json:"serviceAccounts"` // by email
	created   int
}

// Google serves one project's Compute firewalls under /compute/ and its IAM service accounts under /v1/.
func Google() http.Handler {
	const (
		firewalls = "/compute/projects/{project}/global/firewalls"
		accounts  = "/v1/projects/{project}/serviceAccounts"
	)
	p := &project{Firewalls: map[string]*firewall{}, Accounts: map[string]*serviceAccount{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /state", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, p) })
	mux.HandleFunc("POST "+firewalls, p.createFirewall)
	mux.HandleFunc(firewalls+"/{name}", p.onFirewall)
	// Given an endpoint that ends in /v1/, one of the provider's IAM clients adds the version again.
	for _, prefix := range []string{"", "/v1"} {
		mux.HandleFunc("POST "+prefix+accounts, p.createAccount)
		mux.HandleFunc(prefix+accounts+"/{email}", p.onAccount)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "the mock has no "+r.Method+" "+r.URL.Path, http.StatusNotFound)
	})
	return oneAtATime(mux)
}

func (p *project) createFirewall(w http.ResponseWriter, r *http.Request) {
	rule := &firewall{Direction: "INGRESS"}
	if !decode(w, r, rule) {
		return
	}
	if p.Firewalls[rule.Name] != nil {
		googleError(w, http.StatusConflict)
		return
	}
	rule.SelfLink = "https://www.googleapis.com/compute/v1/projects/" + r.PathValue("project") + "/global/firewalls/" + rule.Name
	p.Firewalls[rule.Name] = rule
	operationDone(w)
}

func (p *project) onFirewall(w http.ResponseWriter, r *http.Request) {
	switch rule := p.Firewalls[r.PathValue("name")]; {
	case rule == nil:
		googleError(w, http.StatusNotFound)
	case r.Method == http.MethodGet:
		reply(w, http.StatusOK, rule)
	case r.Method == http.MethodDelete:
		delete(p.Firewalls, rule.Name)
		operationDone(w)
	case r.Method != http.MethodPatch:
		googleError(w, http.StatusMethodNotAllowed)
	case decode(w, r, rule):
		operationDone(w)
	}
}

func (p *project) createAccount(w http.ResponseWriter, r *http.Request) {
	var request struct {
		AccountID      string
		ServiceAccount serviceAccount
	}
	if !decode(w, r, &request) {
		return
	}
	account := &request.ServiceAccount
	account.ProjectID = r.PathValue("project")
	account.Email = request.AccountID + "@" + account.ProjectID + ".iam.gserviceaccount.com"
	if p.Accounts[account.Email] != nil {
		googleError(w, http.StatusConflict)
		return
	}
	p.created++
	account.UniqueID = strconv.Itoa(p.created)
	account.Name = "projects/" + account.ProjectID + "/serviceAccounts/" + account.Email
	p.Accounts[account.Email] = account
	reply(w, http.StatusOK, account)
}

func (p *project) onAccount(w http.ResponseWriter, r *http.Request) {
	account := p.Accounts[r.PathValue("email")]
	switch {
	case account == nil:
		googleError(w, http.StatusNotFound)
	case r.Method == http.MethodGet:
		reply(w, http.StatusOK, account)
	case r.Method == http.MethodDelete:
		delete(p.Accounts, account.Email)
		reply(w, http.StatusOK, struct{}{})
	case r.Method != http.MethodPatch:
		googleError(w, http.StatusMethodNotAllowed)
	case decode(w, r, &struct{ ServiceAccount *serviceAccount }{account}):
		reply(w, http.StatusOK, account)
	}
}

func operationDone(w http.ResponseWriter) {
	reply(w, http.StatusOK, map[string]string{"name": "operation", "status": "DONE"})
}

func googleError(w http.ResponseWriter, status int) {
	type detail struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	reply(w, status, map[string]detail{"error": {status, http.StatusText(status)}})
}
