package launch

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"os"
	"strings"
	"time"
)

// The shim takes part in go-plugin's mutual TLS as any client and any plugin does: each side makes a key for one process,
// and trusts only the certificate that the other side has handed over. Only the curve differs. go-plugin would make
// P-521 keys, which take milliseconds to make, sign with and check, where P-256 takes microseconds.

const (
	// varClientCertificate carries the client's certificate to a plugin.
	varClientCertificate = "PLUGIN_CLIENT_CERT"
	// certifiedHost is the name that go-plugin's clients expect.
	certifiedHost = "localhost"
)

// newTLSConfig returns a config with a new key, for either side.
func newTLSConfig() (*tls.Config, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: certifiedHost, Organization: []string{"tfshim"}},
		DNSNames:    []string{certifiedHost},
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
		// The key ends with the process. The dates only have to outlast a clock that is set anew.
		NotBefore: now.AddDate(0, 0, -1),
		NotAfter:  now.AddDate(1, 0, 0),
		// The peer uses the certificate as its own root.
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		MinVersion:   tls.VersionTLS12,
		ServerName:   certifiedHost,
	}, err
}

func certificateOf(config *tls.Config) []byte { return config.Certificates[0].Certificate[0] }

// clientVariable hands a client's certificate to upstream. go-plugin adds upstream's own to the config after the handshake.
func clientVariable(config *tls.Config) string {
	return varClientCertificate + "=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateOf(config)}))
}

// serverTLS is go-plugin's TLSProvider. It returns nil for a core that has turned mutual TLS off.
func serverTLS() (*tls.Config, error) {
	cores := os.Getenv(varClientCertificate)
	if cores == "" {
		return nil, nil
	}
	config, err := newTLSConfig()
	if err != nil {
		return nil, err
	}
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	if !config.ClientCAs.AppendCertsFromPEM([]byte(cores)) {
		return nil, errors.New(varClientCertificate + " holds no certificate")
	}
	return config, announce(certificateOf(config))
}

// announce adds a certificate to the handshake's line. go-plugin prints that line to os.Stdout next, and leaves the field
// empty for a certificate that it has not made itself.
func announce(certificate []byte) error {
	const certificateField = 5
	printed, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	core := os.Stdout
	os.Stdout = stdout
	go func() {
		defer func() { _ = printed.Close() }()
		line, _ := bufio.NewReader(printed).ReadString('\n')
		fields := strings.Split(strings.TrimSpace(line), "|")
		if len(fields) > certificateField {
			fields[certificateField] = base64.RawStdEncoding.EncodeToString(certificate)
		}
		// Core reports a handshake that does not arrive.
		_, _ = io.WriteString(core, strings.Join(fields, "|")+"\n")
	}()
	return nil
}
