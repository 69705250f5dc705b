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

// This is go-plugin's automatic mutual TLS with certificates of our own. Its own are on the curve P-521, and making them
// would be most of what the shim costs on a small run.

const (
	varClientCertificate = "PLUGIN_CLIENT_CERT"
	serverName           = "localhost"
)

// newCertificate is for one connection. The peer trusts it alone, and its key never leaves the process.
func newCertificate() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "tfshim"}, DNSNames: []string{serverName},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
		IsCA:        true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

// clientTLS fills in config, and returns the variable that tells upstream whom to trust.
// The pool of servers stays empty until go-plugin puts in the one from upstream's handshake.
func clientTLS(config *tls.Config) (string, error) {
	own, err := newCertificate()
	if err != nil {
		return "", err
	}
	config.Certificates, config.ServerName, config.RootCAs = []tls.Certificate{own}, serverName, x509.NewCertPool()
	return varClientCertificate + "=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]})), nil
}

// serverTLS returns nil for a core that has TLS turned off.
func serverTLS() (*tls.Config, error) {
	cores := os.Getenv(varClientCertificate)
	if cores == "" {
		return nil, nil
	}
	clients := x509.NewCertPool()
	if !clients.AppendCertsFromPEM([]byte(cores)) {
		return nil, errors.New(varClientCertificate + " holds no certificate")
	}
	// Checking core's signature needs a table for P-521 that is made on first use. This makes it while core connects.
	go func() { _, _ = ecdsa.GenerateKey(elliptic.P521(), rand.Reader) }()
	own, err := newCertificate()
	if err != nil {
		return nil, err
	}
	return &tls.Config{Certificates: []tls.Certificate{own}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients}, announce(own)
}

// announce puts the certificate in the handshake line, where go-plugin leaves out any but its own.
func announce(own tls.Certificate) error {
	const certificateField = 5
	printed, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	core := os.Stdout
	os.Stdout = writer
	go func() {
		line, _ := bufio.NewReader(printed).ReadString('\n')
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "|")
		if len(fields) > certificateField {
			fields[certificateField] = base64.RawStdEncoding.EncodeToString(own.Certificate[0])
		}
		_, _ = io.WriteString(core, strings.Join(fields, "|")+"\n")
	}()
	return nil
}
