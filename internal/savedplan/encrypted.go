package savedplan

import "encoding/json"

// OpenTofu passes over a key that it does not know.
const noteKey = "tfshim"

// encrypted is a plan that OpenTofu has encrypted: a JSON object around the cipher text.
type encrypted map[string]json.RawMessage

func openEncrypted(text []byte) (encrypted, bool) {
	var plan encrypted
	err := json.Unmarshal(text, &plan)
	return plan, err == nil && plan["encrypted_data"] != nil && plan["encryption_version"] != nil
}

func (e encrypted) note() ([]byte, error)    { return e[noteKey], nil }
func (e encrypted) changes() ([]byte, error) { return nil, nil }

func (e encrypted) with(note []byte) ([]byte, error) {
	e[noteKey] = note
	return json.Marshal(e)
}
