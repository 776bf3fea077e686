package githubserver

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Repo is a public repository. Fields that begin with _ in its objects are only for finding them.
type Repo struct {
	server *Server
	name   string
	object Object
	roles  map[string]string

	issues, pulls, comments, lineComments, reviews, checks, statuses, runs, releases []Object
}

// Pull is a pull request.
type Pull struct {
	Number int

	repo   *Repo
	object Object
}

// Repo makes owner/name, which the token's user may write to.
func (s *Server) Repo(name string, fields ...Object) *Repo {
	repo := &Repo{server: s, name: name, roles: map[string]string{Login: "write"}}
	repo.object = merged(Object{"full_name": name, "default_branch": "main", "html_url": repo.page("")}, fields...)
	s.change(func() { s.repos[strings.ToLower(name)] = repo })
	return repo
}

func (repo *Repo) page(path string) string {
	return "http://" + repo.server.Host + "/" + repo.name + path
}

func (repo *Repo) stamp() string { return repo.server.now().UTC().Format(time.RFC3339) }

// Grant gives a user a role: read, triage, write, maintain or admin.
func (repo *Repo) Grant(login, role string) { repo.server.change(func() { repo.roles[login] = role }) }

// add makes an object that login has just written.
func (repo *Repo) add(list *[]Object, login string, fields ...Object) (object Object) {
	repo.server.change(func() {
		association := "NONE"
		if strings.HasPrefix(repo.name, login+"/") {
			association = "OWNER"
		} else if repo.roles[login] != "" { // Whatever the role is.
			association = "COLLABORATOR"
		}
		repo.server.lastID++
		object = merged(Object{
			"id": repo.server.lastID, "user": Object{"login": login}, "author_association": association, "created_at": repo.stamp(), "updated_at": repo.stamp(),
			"html_url": repo.page(fmt.Sprint("#item-", repo.server.lastID)),
		}, fields...)
		*list = append(*list, object)
	})
	return object
}

// Issue opens one, and returns its number.
func (repo *Repo) Issue(login, title, body string, fields ...Object) (number int) {
	repo.server.change(func() { number = len(repo.issues) + 1 })
	repo.add(&repo.issues, login, merged(Object{"number": number, "state": "open", "title": title, "body": body}, fields...))
	return number
}

// Comment writes on an issue, or in a pull request's conversation.
func (repo *Repo) Comment(number int, login, body string) {
	repo.add(&repo.comments, login, Object{"_number": number, "body": body})
}

// Run ends a workflow run that login set off through an event.
func (repo *Repo) Run(login, event, title, conclusion string, fields ...Object) {
	repo.add(&repo.runs, login, merged(Object{
		"name": "CI", "actor": Object{"login": login}, "event": event, "display_title": title, "status": "completed", "conclusion": conclusion,
		"run_attempt": 1, "head_branch": "main", "head_sha": sha(title), "path": ".github/workflows/ci.yml",
		"repository": Object{"full_name": repo.name}, "head_repository": Object{"full_name": repo.name},
	}, fields...))
}

// Release publishes a release, as a workflow would, or saves it as a draft.
func (repo *Repo) Release(tag string, draft bool) {
	fields := Object{"tag_name": tag, "draft": draft, "published_at": repo.stamp(), "author": Object{"login": "github-actions[bot]"}}
	if draft {
		fields["published_at"] = nil
	}
	repo.add(&repo.releases, "", fields)
}

// Pull opens a pull request from head, which is owner:branch. Whether it can be merged is not known yet.
func (repo *Repo) Pull(login, title, head string) *Pull {
	number := repo.Issue(login, title, "", Object{"pull_request": Object{}})
	owner, branch, _ := strings.Cut(head, ":")
	_, name, _ := strings.Cut(repo.name, "/")
	return &Pull{Number: number, repo: repo, object: repo.add(&repo.pulls, login, Object{
		"number": number, "state": "open", "title": title, "merged": false, "mergeable": nil, "_head": head,
		"head": Object{"ref": branch, "sha": sha(title), "repo": Object{"full_name": owner + "/" + name}},
		"base": Object{"ref": "main", "repo": Object{"full_name": repo.name}}, "html_url": repo.page(fmt.Sprint("/pull/", number)),
	})}
}

func sha(text string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(text))) }

// Set changes fields such as state, merged and mergeable.
func (p *Pull) Set(fields Object) { p.repo.server.change(func() { merged(p.object, fields) }) }

// Push adds a commit, which has no checks yet.
func (p *Pull) Push() {
	p.repo.server.change(func() {
		head := p.object["head"].(Object)
		head["sha"], p.object["mergeable"] = sha(head["sha"].(string)), nil
	})
}

// replace takes the objects with a name out of a list, since only the latest is listed, and returns the head commit.
func (p *Pull) replace(list *[]Object, field, name string) (head string) {
	p.repo.server.change(func() {
		*list = slices.DeleteFunc(*list, func(object Object) bool { return object[field] == name })
		head = p.object["head"].(Object)["sha"].(string)
	})
	return head
}

// Check ends an Actions job on the head commit, or a new run of it. With no log, asking for one fails.
func (p *Pull) Check(name, conclusion, log string) {
	s, head := p.repo.server, p.replace(&p.repo.checks, "name", name)
	s.change(func() { s.logs[fmt.Sprint(s.lastID+1)] = log })
	p.repo.add(&p.repo.checks, "", Object{
		"name": name, "head_sha": head, "status": "completed", "conclusion": conclusion, "completed_at": p.repo.stamp(),
		"app": Object{"slug": "github-actions"}, "output": Object{"title": nil, "summary": nil},
	})
}

// Status sets a commit status on the head commit.
func (p *Pull) Status(context, state, description string) {
	head := p.replace(&p.repo.statuses, "context", context)
	p.repo.add(&p.repo.statuses, "", Object{"_sha": head, "context": context, "state": state, "description": description})
}

// Comment writes in the conversation.
func (p *Pull) Comment(login, body string) { p.repo.Comment(p.Number, login, body) }

// Review submits a review, with comments on line 12 of main.go.
func (p *Pull) Review(login, state, body string, comments ...string) {
	review := p.repo.add(&p.repo.reviews, login, Object{"_number": p.Number, "state": state, "body": body, "submitted_at": p.repo.stamp()})
	for _, comment := range comments {
		p.repo.add(&p.repo.lineComments, login, Object{
			"_number": p.Number, "pull_request_review_id": review["id"], "body": comment, "path": "main.go", "line": 12,
			"diff_hunk": "@@ -11,1 +11,2 @@\n func main() {\n+\tretry(3)",
		})
	}
}
