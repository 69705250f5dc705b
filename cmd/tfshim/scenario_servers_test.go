package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/tfshim/tfshim/internal/lab"
	"github.com/tfshim/tfshim/internal/lab/mock"
)

// A server is one that the scenario started, and so one that its http command may call.
type server struct {
	url    string
	client *http.Client
}

// serve runs a mock on loopback until the scenario ends, and tells the script and Terraform where.
func (s *scenario) serve(handler http.Handler) {
	listening := httptest.NewServer(handler)
	s.Defer(listening.Close)
	s.servers = append(s.servers, server{listening.URL, listening.Client()})
	s.Setenv("MOCK", listening.URL)
	s.Setenv("TF_VAR_mock", listening.URL)
}

// CmdMock starts the mock of a cloud's API.
func (s *scenario) CmdMock(neg bool, args []string) {
	start := map[string]func() http.Handler{"aws": mock.AWS, "consul": mock.Consul, "google": mock.Google, "backend": mock.Backend}[strings.Join(args, " ")]
	s.usage(!neg && start != nil, "mock aws|consul|google|backend")
	s.serve(start())
}

// CmdKube gives the scenario a namespace on a shared kube-apiserver, or with -own on one that it has to itself.
func (s *scenario) CmdKube(neg bool, args []string) {
	own := len(args) > 0 && args[0] == "-own"
	if own {
		args = args[1:]
	}
	s.usage(!neg && len(args) <= 1, "kube [-own] [VERSION]")
	pool := &s.suite.clusters
	if own {
		pool = new(clusters)
		s.Defer(pool.close)
	}
	kube, err := pool.get(s.suite.lab, strings.Join(args, ""))
	s.need(err)
	namespace, err := kube.NewNamespace()
	s.Check(err)
	s.servers = append(s.servers, server{kube.URL, kube.Client})
	s.Setenv("KUBE", kube.URL)
	s.Setenv("KUBE_TOKEN", kube.Token)
	s.Setenv("KUBE_CONFIG_PATH", kube.Kubeconfig)
	s.Setenv("KUBECONFIG", kube.Kubeconfig)
	s.Setenv("NAMESPACE", namespace)
	s.Setenv("TF_VAR_namespace", namespace)
}

// clusters holds one kube-apiserver per version, each started on first use.
type clusters struct {
	mu      sync.Mutex
	running map[string]*lab.Kube
}

func (c *clusters) get(l *lab.Lab, version string) (*lab.Kube, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kube := c.running[version]; kube != nil {
		return kube, nil
	}
	kube, err := l.StartKube(version)
	if err != nil {
		return nil, err
	}
	if c.running == nil {
		c.running = map[string]*lab.Kube{}
	}
	c.running[version] = kube
	return kube, nil
}

func (c *clusters) close() {
	for _, kube := range c.running {
		kube.Close()
	}
}

// CmdHTTP calls one of the scenario's servers and prints the reply. With ! the reply must be 404.
func (s *scenario) CmdHTTP(neg bool, args []string) {
	s.usage(len(args) == 2 || len(args) == 3, "[!] http METHOD URL [JSON]")
	method, url, body := args[0], args[1], strings.Join(args[2:], "")
	i := slices.IndexFunc(s.servers, func(own server) bool { return strings.HasPrefix(url+"/", own.url+"/") })
	if i < 0 {
		s.Fatalf("%s is not on a server that this scenario started", url)
	}
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	s.Check(err)
	request.Header.Set("Content-Type", contentType(method, body))
	// Kubernetes indents its replies for some user agents, and names the owner of a field after this.
	request.Header.Set("User-Agent", "scenario")
	response, err := s.servers[i].client.Do(request)
	s.Check(err)
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(s.Stdout(), response.Body)
	s.Check(err)
	if neg && response.StatusCode != http.StatusNotFound || !neg && response.StatusCode >= http.StatusMultipleChoices {
		s.Fatalf("unexpected %s", response.Status)
	}
}

func contentType(method, body string) string {
	switch {
	case method != http.MethodPatch:
		return "application/json"
	case strings.HasPrefix(body, "["):
		return "application/json-patch+json"
	default:
		return "application/merge-patch+json"
	}
}
