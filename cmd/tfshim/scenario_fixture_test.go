package main

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

// CmdTamper replaces a text that occurs exactly once in a file, as someone else's write to a fixture's server would.
func (s *scenario) CmdTamper(neg bool, args []string) {
	s.usage(!neg && len(args) == 3, "tamper FILE OLD NEW")
	file, old, replacement := args[0], args[1], args[2]
	content := s.ReadFile(file)
	if n := strings.Count(content, old); n != 1 {
		s.Fatalf("%s has %q %d times:\n%s", file, old, n, content)
	}
	s.Check(os.WriteFile(s.MkAbs(file), []byte(strings.Replace(content, old, replacement, 1)), 0o600))
}

const customResourceDefinition = `{
  "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "%[4]s.%[1]s"},
  "spec": {"group": %[1]q, "scope": "Namespaced", "names": {"kind": %[3]q, "plural": %[4]q}, "versions": [{
    "name": %[2]q, "served": true, "storage": true,
    "schema": {"openAPIV3Schema": {"type": "object", "properties": {%[6]q: {"type": "object", "properties": %[5]s}}}}
  }]}
}`

// CmdCrd defines a namespaced kind on the scenario's kube-apiserver, and waits until it is served.
func (s *scenario) CmdCrd(neg bool, args []string) {
	s.usage(!neg && len(args) >= 4 && s.Getenv("KUBE") != "", "crd GROUP VERSION KIND PROPERTIES [FIELD] (after kube -own)")
	field := append(args, "spec")[4]
	group, version, kind, plural := args[0], args[1], args[2], strings.ToLower(args[2])+"s"
	kube := s.servers[slices.IndexFunc(s.servers, func(own server) bool { return own.url == s.Getenv("KUBE") })]
	s.CmdHTTP(false, []string{
		http.MethodPost, kube.url + "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
		fmt.Sprintf(customResourceDefinition, group, version, kind, plural, args[3], field),
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		response, err := kube.client.Get(strings.Join([]string{kube.url, "apis", group, version, plural}, "/"))
		s.Check(err)
		s.Check(response.Body.Close())
		if response.StatusCode == http.StatusOK {
			return
		}
	}
	s.Fatalf("%s.%s was never served", plural, group)
}
