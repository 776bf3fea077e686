package githubserver

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
)

func (s *Server) routes() http.Handler {
	mux, missing := http.NewServeMux(), refusal(http.StatusNotFound, "Not Found")
	mux.Handle("/", s.serve(func(*http.Request) answer { return missing }))
	mux.Handle("GET /api/v3/user", s.serve(func(*http.Request) answer { return answer{body: Object{"login": Login}} }))
	route := func(path string, give func(*Repo, *http.Request) answer) {
		mux.Handle("GET /api/v3/repos/{owner}/{repo}"+path, s.serve(func(r *http.Request) answer {
			if repo := s.repos[strings.ToLower(r.PathValue("owner")+"/"+r.PathValue("repo"))]; repo != nil {
				return give(repo, r)
			}
			return missing
		}))
	}
	route("", func(repo *Repo, _ *http.Request) answer {
		return answer{body: merged(Object{"permissions": Object{"pull": true, "push": repo.level(Login) != "read"}}, repo.object)}
	})
	route("/collaborators/{user}/permission", (*Repo).permission)
	route("/issues", func(repo *Repo, r *http.Request) answer {
		return answer{list: ordered(where(repo.issues, "state", cmp.Or(r.FormValue("state"), "open")), r, "desc")}
	})
	route("/pulls", func(repo *Repo, r *http.Request) answer {
		return answer{list: where(where(repo.pulls, "state", cmp.Or(r.FormValue("state"), "open")), "_head", r.FormValue("head"))}
	})
	route("/pulls/{number}", func(repo *Repo, r *http.Request) answer {
		if found := where(repo.pulls, "number", r.PathValue("number")); len(found) > 0 {
			return answer{body: maps.Clone(found[0])}
		}
		return missing
	})
	for _, path := range []string{"/issues/comments", "/issues/{number}/comments"} {
		route(path, func(repo *Repo, r *http.Request) answer {
			return answer{list: ordered(where(repo.comments, "_number", r.PathValue("number")), r, "asc")}
		})
	}
	for _, path := range []string{"/pulls/comments", "/pulls/{number}/comments"} {
		route(path, func(repo *Repo, r *http.Request) answer {
			return answer{list: ordered(where(repo.lineComments, "_number", r.PathValue("number")), r, "asc")}
		})
	}
	route("/pulls/{number}/reviews", func(repo *Repo, r *http.Request) answer {
		return answer{list: where(repo.reviews, "_number", r.PathValue("number"))}
	})
	route("/commits/{sha}/check-runs", func(repo *Repo, r *http.Request) answer {
		return answer{list: where(repo.checks, "head_sha", r.PathValue("sha")), field: "check_runs"}
	})
	route("/commits/{sha}/status", func(repo *Repo, r *http.Request) answer {
		return answer{list: where(repo.statuses, "_sha", r.PathValue("sha")), field: "statuses"}
	})
	route("/actions/runs", func(repo *Repo, r *http.Request) answer {
		return answer{list: ordered(where(repo.runs, "conclusion", r.FormValue("status")), r, "desc"), field: "workflow_runs"}
	})
	route("/actions/jobs/{id}/logs", func(_ *Repo, r *http.Request) answer {
		if s.logs[r.PathValue("id")] == "" {
			return missing
		}
		return answer{status: http.StatusFound, body: Object{}, location: s.storage.URL + "/log?signed=" + r.PathValue("id")}
	})
	route("/releases", func(repo *Repo, r *http.Request) answer { return answer{list: ordered(repo.releases, r, "desc")} })
	return mux
}

func (repo *Repo) level(login string) string {
	return cmp.Or(map[string]string{"admin": "admin", "maintain": "write", "write": "write"}[repo.roles[login]], "read")
}

func (repo *Repo) permission(r *http.Request) answer {
	login := r.PathValue("user")
	switch {
	case repo.level(Login) == "read":
		return refusal(http.StatusForbidden, "Must have push access to view collaborator permission.")
	case strings.HasSuffix(login, "[bot]"):
		return refusal(http.StatusNotFound, login+" is not a user")
	}
	return answer{body: Object{"permission": repo.level(login), "role_name": cmp.Or(repo.roles[login], "read"), "user": Object{"login": login}}}
}
