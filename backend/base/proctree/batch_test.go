package proctree

import (
	"testing"

	"sidepocket/backend/testkit"
)

func TestABatchFileGetsEachArgumentAsText(t *testing.T) {
	line := testkit.Must(batchLine([]string{`C:\Program Files\nodejs\npx.cmd`, "-y", "@scope/server", `C:\My Files\`, "a&b", `say \"hi"`, "%PATH%", ""}))(t)
	testkit.Equal(t, line, `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\nodejs\npx.cmd" -y @scope/server "C:\My Files\\" "a&b" "say \\""hi""" "%%cd:~,%PATH%%cd:~,%" """`)
	_, err := batchLine([]string{"npx.cmd", "one\ntwo"})
	testkit.Contains(t, err.Error(), "line break")
}
