package wire

// CoreVersion returns the version that core gives as its own in a request to Configure.
func (p *Protocol) CoreVersion(request []byte) string {
	return p.request(Configure, request).text("terraform_version")
}
