package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
)

func TestOwnFilesBecomeUTF8OnceAndTheOriginalsAreKept(t *testing.T) {
	base := testkit.NewBase(t)
	service := workspace.New(workspace.Options{Base: base.Base, Dir: filepath.Join(base.Dir, "workspace"), Guests: filepath.Join(base.Dir, "people")})
	files := map[string][2]string{
		"workspace/user.md":              {"- Name: Zo\xeb\r\n", "- Name: Zoë\r\n"},
		"workspace/" + workspace.Hook:    {"\xff\xfeh\x00\xe9\x00\r\x00\n\x00", "hé\r\n"},
		"workspace/memory/2026-01-05.md": {"h\x00\xe9\x00", "hé"},
		"workspace/skills/a/SKILL.md":    {"café \xff", "café \uFFFD"},
		"workspace/TOOLS.md":             {"\x81\xe9", "\u0081é"},
		"people/ana/MEMORY.md":           {"\x93s\xed\x94", "“sí”"},
		"workspace/SOUL.md":              {"\ufeffcafé\r\n"},
		"workspace/IDENTITY.md":          {"\x00\x01\x02\x03"},
		"workspace/prices.csv":           {"caf\xe9"},
		"workspace/downloads/a.md":       {"caf\xe9"},
		"elsewhere.md":                   {"caf\xe9"},
	}
	for name, content := range files {
		testkit.WriteFile(t, base.Dir, name, content[0])
	}
	testkit.Symlink(t, "../elsewhere.md", filepath.Join(base.Dir, "workspace", workspace.Agents))
	service.Migrate()

	backups := testkit.Must(filepath.Glob(filepath.Join(base.Dir, "before-utf8-*")))(t)
	for name, content := range files {
		now := string(testkit.Must(os.ReadFile(filepath.Join(base.Dir, name)))(t))
		kept, _ := os.ReadFile(filepath.Join(backups[0], name))
		if content[1] == "" {
			testkit.Equal(t, [2]string{now, string(kept)}, content)
		} else {
			testkit.Equal(t, [2]string{string(kept), now}, content)
		}
	}
	testkit.Equal(t, service.Space(agent.Owner).Profile().UserName, "Zoë")
	notices := testkit.Must(base.Notices.List(t.Context()))(t)
	testkit.Equal(t, len(notices), 1)
	testkit.Contains(t, notices[0].Message, backups[0], "people/ana/MEMORY.md")

	const later = "# Me\n- Name: Zo\xeb"
	testkit.WriteFile(t, base.Dir, "workspace/user.md", later)
	service.Migrate()
	testkit.Fault(t, service.Space(agent.Owner).UpdateProfile(workspace.Profile{Timezone: "UTC"}), fault.Invalid, "user.md, line 2", "Save it as UTF-8")
	testkit.Contains(t, service.Space(agent.Owner).Inject(1000, []string{workspace.User}).Files[1].Problem, "not UTF-8")
	testkit.Equal(t, raw(t, service.Space(agent.Owner), workspace.User), later)
}
