package changes

import (
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func TestWhatCannotBeBroughtBackAsks(t *testing.T) {
	const big = "more than the limit"
	f := newFixture(t, "a", "1", "big.mp4", big, "media/clip.mp4", big, "media/a.tmp", "1", "lib/repo/.git/HEAD", "1", "lib/repo/f", "1", "conf/.env", "k",
		"node_modules/big", big, "node_modules/p/.git/HEAD", "1", "docs/a", "1", "docs/clip.mp4", "1", "out.log", "1",
		".gitignore", "vendor", "vendor/fork/.git/HEAD", "1", "vendor/plain/a", "1", "big.mp4.gz", "1")
	f.shell(`ln -s big.mp4 link`)
	f.limits.fileBytes = 10
	for want, commands := range map[string]string{
		"`big.mp4`, which is larger": `rm big.mp4|rm *.mp4|unlink big.mp4|echo >big.mp4|echo >link|: &>big.mp4|tee big.mp4|truncate -s0 big.mp4|dd of=big.mp4
			cp a big.mp4|mv a big.mp4|ln -sf a big.mp4|sed -i s/a/b/ big.mp4|perl -i -pe 1 big.mp4|sort -o big.mp4 a|curl -o big.mp4 x|gzip big.mp4|xz big.mp4
			zstd --rm big.mp4|tar cf x --remove-files big.mp4|zip -m x big.mp4|mv big.mp4 t && rm t|bash -c 'rm big.mp4'|for f in big*; do rm $f; done
			find . -name 'big*' -delete|find . -name '*.tmp' -o -name 'big*' -exec rm {} +|env rm big.mp4
			git rm -f big.mp4|git restore big.mp4|git checkout -- big.mp4|git mv -f a big.mp4|gunzip -f big.mp4.gz|ffmpeg -y -i a big.mp4`,
		"`media/clip.mp4`": `rm -rf media|rm -r media/|cd media && rm clip.mp4|cp docs/clip.mp4 media|rsync -a --delete docs/ media|mv media m; rm m/clip.mp4
			find media -type f -delete|find media ! -name '*.tmp' -delete|find media -mtime +3 -delete|cp -r docs/. media`,
		"`vendor/fork/.git`, which is a git":         `rm -rf vendor|rm -rf vendor/fork`,
		"`lib/repo/.git`, which is a git repository": `rm -rf lib|rm -rf lib/*|mv lib/repo docs; rm -r docs`,
		"`conf/.env`, which may hold keys":           `rm -r conf|echo A=1 >conf/.env`,
		"": `rm a|rm -r docs|rm link|rm -rf node_modules|rm node_modules/big|mv big.mp4 b|mv media docs|cp big.mp4 b|cp a media|cp -n a big.mp4|echo >>big.mp4
			tee -a big.mp4|gzip -k big.mp4|touch big.mp4|chmod -R u+w media|rm missing|rm lib/repo/f|echo >new/.env|find . -name '*.tmp' -delete
			find . -name '*.tmp' -mtime +3 -delete|find . ( -name '*.tmp' -o -name '*.bak' ) -delete|find . -empty -delete|echo >/dev/null
			cp -r docs/. .|rsync -a docs/ .|find . -name __pycache__ -prune -exec rm -rf {} +|find . -name .git -prune -o -name '*.tmp' -delete
			rm -r vendor/plain|git rm --cached big.mp4|git checkout .|git mv big.mp4 b|ffmpeg -i big.mp4 b`,
	} {
		for _, text := range strings.FieldsFunc(commands, func(r rune) bool { return r == '|' || r == '\n' }) {
			text = strings.NewReplacer("( ", `\( `, " )", ` \)`).Replace(strings.TrimSpace(text))
			if got := f.loss(command(text)); !strings.Contains(got, want) || (want == "") != (got == "") {
				t.Errorf("%s: got %q, want %q", text, got, want)
			}
		}
	}
	testkit.Contains(t, f.loss(agent.Effect{Kind: agent.Edit, Path: f.path("conf/.env")}), "may hold keys")
	testkit.Equal(t, f.loss(agent.Effect{Kind: agent.Edit, Path: f.path("a")}), "")
	testkit.Equal(t, f.loss(agent.Effect{Kind: agent.Command, Command: "rm a", Background: true}), "")
	testkit.Contains(t, f.loss(agent.Effect{Kind: agent.Input, Command: "rm conf/.env\n"}), "may hold keys")
}
