package mock

import (
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type logGroup struct {
	Name      string            `json:"logGroupName"`
	ARN       string            `json:"arn"`
	Retention int               `json:"retentionInDays,omitempty"`
	Tags      map[string]string `json:"tags"`
}

type logs struct {
	groups map[string]*logGroup
	// behind counts the listings that are still to miss every group, and lag is that count after each write.
	behind, lag int
}

// AWS serves the log groups of CloudWatch Logs. A script can act as another client with POST /ACTION, which stands
// for the X-Amz-Target header. Between PUT /lag and DELETE /lag no group is listed, as on a replica that is behind.
// After PUT /lag/N, the first N listings after each write of a group are like that.
func AWS() http.Handler {
	l := &logs{groups: map[string]*logGroup{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /state", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, l.groups) })
	mux.HandleFunc("PUT /lag", func(http.ResponseWriter, *http.Request) { l.behind = math.MaxInt })
	mux.HandleFunc("PUT /lag/{count}", func(_ http.ResponseWriter, r *http.Request) { l.lag, _ = strconv.Atoi(r.PathValue("count")) })
	mux.HandleFunc("DELETE /lag", func(http.ResponseWriter, *http.Request) { l.behind, l.lag = 0, 0 })
	mux.HandleFunc("POST /{action}", func(w http.ResponseWriter, r *http.Request) { l.serve(w, r, r.PathValue("action")) })
	mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) {
		_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		l.serve(w, r, action)
	})
	return oneAtATime(mux)
}

func (l *logs) serve(w http.ResponseWriter, r *http.Request, action string) {
	switch action {
	case "CreateLogGroup":
		l.create(w, r)
	case "DescribeLogGroups":
		l.describe(w, r)
	case "UntagLogGroup":
		l.untag(w, r)
	default:
		l.onGroup(w, r, action)
	}
}

func (l *logs) create(w http.ResponseWriter, r *http.Request) {
	group := &logGroup{Tags: map[string]string{}}
	if !decode(w, r, group) {
		return
	}
	if l.groups[group.Name] != nil {
		awsError(w, "ResourceAlreadyExistsException")
		return
	}
	group.ARN = "arn:aws:logs:eu-west-1:000000000000:log-group:" + group.Name + ":*"
	l.groups[group.Name], l.behind = group, max(l.behind, l.lag)
}

func (l *logs) describe(w http.ResponseWriter, r *http.Request) {
	var request struct{ LogGroupNamePrefix string }
	if !decode(w, r, &request) {
		return
	}
	var found []*logGroup
	for _, name := range slices.Sorted(maps.Keys(l.groups)) {
		if l.behind == 0 && strings.HasPrefix(name, request.LogGroupNamePrefix) {
			found = append(found, l.groups[name])
		}
	}
	l.behind = max(0, l.behind-1)
	reply(w, http.StatusOK, map[string][]*logGroup{"logGroups": found})
}

func (l *logs) untag(w http.ResponseWriter, r *http.Request) {
	var request struct {
		LogGroupName string
		Tags         []string
	}
	if !decode(w, r, &request) || !l.has(w, request.LogGroupName) {
		return
	}
	for _, key := range request.Tags {
		delete(l.groups[request.LogGroupName].Tags, key)
	}
}

// onGroup serves the actions whose request has the shape of a group.
func (l *logs) onGroup(w http.ResponseWriter, r *http.Request, action string) {
	var request logGroup
	if !decode(w, r, &request) || !l.has(w, request.Name) {
		return
	}
	switch group := l.groups[request.Name]; action {
	case "ListTagsLogGroup":
		reply(w, http.StatusOK, map[string]map[string]string{"tags": group.Tags})
	case "TagLogGroup":
		maps.Copy(group.Tags, request.Tags)
	case "PutRetentionPolicy", "DeleteRetentionPolicy":
		group.Retention, l.behind = request.Retention, max(l.behind, l.lag)
	case "DeleteLogGroup":
		delete(l.groups, group.Name)
	default:
		awsError(w, "UnknownOperationException")
	}
}

// has answers with an error when the group does not exist.
func (l *logs) has(w http.ResponseWriter, name string) bool {
	if l.groups[name] == nil {
		awsError(w, "ResourceNotFoundException")
	}
	return l.groups[name] != nil
}

func awsError(w http.ResponseWriter, kind string) {
	reply(w, http.StatusBadRequest, map[string]string{"__type": kind})
}
