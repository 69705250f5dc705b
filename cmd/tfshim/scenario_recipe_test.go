package main

import (
	"regexp"
	"strings"
)

// CmdRecipe runs the steps of one code block of docs/guides/team.md in the working directory, as the recipe's system would.
// The block is the first one under the heading that holds TEXT. Of a workflow, TEXT names the job.
func (s *scenario) CmdRecipe(neg bool, args []string) {
	s.usage(!neg && (len(args) == 2 || len(args) == 3 && args[2] == "failure"), "recipe HEADING TEXT [failure]")
	for _, block := range s.section("docs/guides/team.md", args[0]).Blocks {
		script := block.Text
		if !strings.Contains(script, args[1]) {
			continue
		}
		switch block.Language {
		case "yaml":
			script = workflowSteps(script, args[1], len(args) == 3)
		case "dockerfile":
			script = imageSteps(script)
		}
		if strings.TrimSpace(script) == "" {
			s.Fatalf("the block has no steps")
		}
		s.Logf("%s", script)
		// A shell under -e goes on after a failure in the middle of an && list.
		s.Check(s.Exec("sh", "-ec", strings.ReplaceAll(script, " && ", "\n")))
		return
	}
	s.Fatalf("docs/guides/team.md has no block with %q under %q", args[1], args[0])
}

// workflowSteps reads a job of GitHub Actions or a workflow of Atlantis. It leaves out the steps that use an action.
// With afterFailure it takes only the steps that run once another has failed.
func workflowSteps(yaml, job string, afterFailure bool) string {
	_, steps, _ := strings.Cut(yaml, "\n  "+job+"\n")
	steps = regexp.MustCompile(`(?m)^  \S`).Split(steps, 2)[0]
	condition := ""
	if afterFailure {
		condition = `if: failure\(\)\n +`
	}
	var script strings.Builder
	for _, step := range regexp.MustCompile(`(?m)^ +- `+condition+`(?:run: (.*)|(init|plan))$`).FindAllStringSubmatch(steps, -1) {
		switch {
		case step[2] != "":
			script.WriteString("terraform " + step[2] + "\n")
		case strings.Contains(step[1], "$GITHUB_PATH"):
			script.WriteString(step[1] + "\nPATH=$(tail -n 1 \"$GITHUB_PATH\"):$PATH\n")
		default:
			script.WriteString(step[1] + "\n")
		}
	}
	return script.String()
}

// imageSteps builds a Dockerfile in the folder $IMAGE, and saves how to start it as $IMAGE/start.
func imageSteps(dockerfile string) string {
	script := regexp.MustCompile(`([ ="])/`).ReplaceAllString(dockerfile, `$1$$IMAGE/`)
	for _, rewrite := range [][2]string{
		{`FROM .*`, ``},
		{`COPY (\S+) (\S+)`, `install -D $1 $2`},
		{`RUN `, ``},
		{`ENV `, `export `},
		{`ENTRYPOINT \["(.*)"\]`, `echo "PATH='$$PATH' exec $1 \"\$$@\"" >$$IMAGE/start`},
	} {
		script = regexp.MustCompile(`(?m)^`+rewrite[0]).ReplaceAllString(script, rewrite[1])
	}
	return script
}
