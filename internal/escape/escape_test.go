package escape

import "testing"

func TestMarkdownStaysText(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"a path is as it was":                 {`tags["a_b"]`, "`tags[\"a_b\"]`"},
		"the fence is longer than any inside": {"a``b`c", "```a``b`c```"},
		"a backtick at an end is set apart":   {"`a", "`` `a ``"},
		"spaces at the ends are kept":         {" a ", "`  a  `"},
		"nothing is still a span":             {"", "`  `"},
		"a line cannot end":                   {"a\r\n# b\u2028\u202e", "`a\\r\\n# b\\u2028\\u202e`"},
		"a cell cannot end":                   {`a|b\|c`, "`a\\x7cb\\\\x7cc`"},
	} {
		if got := Cell(test.text); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
