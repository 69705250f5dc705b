package lab

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Kube is a real kube-apiserver on its own etcd. No controllers run, so nothing that waits on a finalizer ends.
type Kube struct {
	URL        string
	Token      string       // an administrator's
	Kubeconfig string       // path of a file that holds both
	Client     *http.Client // sends Token, and accepts the server's self-signed certificate

	dir        string
	daemons    []*daemon
	namespaces atomic.Int64
}

// StartKube starts a pinned version, or the default one for "", and waits until it serves. The caller closes it.
func (l *Lab) StartKube(version string) (*Kube, error) {
	apiserver, err := l.Tool(strings.TrimSuffix("kubernetes-server="+version, "="))
	if err != nil {
		return nil, err
	}
	etcd, err := l.Tool("etcd")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "tfshim-kube-")
	if err != nil {
		return nil, err
	}
	k := &Kube{Token: rand.Text(), Kubeconfig: filepath.Join(dir, "kubeconfig"), dir: dir}
	k.Client = &http.Client{Timeout: time.Minute, Transport: bearer{
		token: k.Token,
		next:  &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	}}
	if err := k.start(etcd, apiserver, version); err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

func (k *Kube) start(etcd, apiserver, version string) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	k.URL = "https://127.0.0.1:" + ports[2]
	if err := k.writeCredentials(); err != nil {
		return err
	}
	versioned := []string{"--service-account-issuer=" + k.URL, "--service-account-signing-key-file=accounts.key"}
	if strings.HasPrefix(version, "1.17.") {
		versioned = []string{"--insecure-port=0"}
	}
	for _, command := range [][]string{
		{
			etcd, "--data-dir=etcd", "--listen-client-urls=" + store, "--advertise-client-urls=" + store,
			"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
		},
		append([]string{
			apiserver, "--etcd-servers=" + store, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
			"--secure-port=" + ports[2], "--cert-dir=certs", "--token-auth-file=tokens.csv",
			"--service-account-key-file=accounts.key", "--service-cluster-ip-range=10.96.0.0/16",
			"--endpoint-reconciler-type=none",
			// No controller makes the default service account that this plugin demands for a Pod.
			"--disable-admission-plugins=ServiceAccount",
		}, versioned...),
	} {
		d, err := startDaemon(k.dir, command[0], command[1:]...)
		if err != nil {
			return err
		}
		k.daemons = append(k.daemons, d)
	}
	return k.awaitReady()
}

func (k *Kube) writeCredentials() error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		"accounts.key": pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
		"tokens.csv":   []byte(k.Token + ",lab,lab,system:masters\n"),
		"kubeconfig":   fmt.Appendf(nil, kubeconfig, k.URL, k.Token),
	} {
		if err := os.WriteFile(filepath.Join(k.dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// kubeconfig is JSON so that fixtures can read it with the standard library.
const kubeconfig = `{
  "apiVersion": "v1",
  "kind": "Config",
  "clusters": [{"name": "lab", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}],
  "users": [{"name": "lab", "user": {"token": %q}}],
  "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
  "current-context": "lab"
}
`

func (k *Kube) awaitReady() error {
	deadline := time.Now().Add(2 * time.Minute)
	for k.request(http.MethodGet, "/readyz", "") != nil || k.request(http.MethodGet, "/api/v1/namespaces/default", "") != nil {
		for _, d := range k.daemons {
			select {
			case <-d.exited:
				return d.failure("exited")
			default:
			}
		}
		if time.Now().After(deadline) {
			return k.daemons[len(k.daemons)-1].failure("did not become ready")
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil
}

// NewNamespace creates a namespace that no other caller gets.
func (k *Kube) NewNamespace() (string, error) {
	name := fmt.Sprintf("lab-%d", k.namespaces.Add(1))
	return name, k.request(http.MethodPost, "/api/v1/namespaces", fmt.Sprintf(`{"metadata": {"name": %q}}`, name))
}

func (k *Kube) request(method, path, body string) error {
	request, err := http.NewRequest(method, k.URL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := k.Client.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return nil
}

// Close stops the servers and removes their data.
func (k *Kube) Close() {
	for _, d := range slices.Backward(k.daemons) {
		d.stop()
	}
	_ = os.RemoveAll(k.dir)
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(request)
}
