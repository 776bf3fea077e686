package sandbox

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed seatbelt.sb
var seatbeltBase string

// seatbelt words a policy for macOS, where the last rule that matches decides. Paths go as parameters, so that none is read as a rule.
// taken lists the loopback ports at which other programs listen.
func seatbelt(p *policy, taken []int) (arguments []string) {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	write := func(format, path string) {
		name := fmt.Sprint("P", len(arguments))
		arguments = append(arguments, "-D"+name+"="+path)
		fmt.Fprintf(&profile, format+"\n", `(param "`+name+`")`)
	}
	for _, r := range p.ordered() {
		write(map[right]string{
			// A rule for one operation outranks a later one with a star, so what hidden names is named here too.
			mayWrite: "(allow file-read* file-read-data file-write* file-link file-map-executable (subpath %s))",
			mayRead:  "(allow file-read* file-read-data file-map-executable (subpath %[1]s)) (deny file-write* file-link (subpath %[1]s))",
			// Its size and times stay in sight, so git finds it unchanged.
			hidden: "(deny file-read-data file-write* file-link (subpath %s))",
		}[r.right], r.path)
	}
	for _, path := range p.reserved {
		write("(deny file-write* (subpath %s))", path)
	}
	for _, dir := range append(slices.Clone(p.pinned), p.dir) {
		write("(deny file-write-unlink (literal %s))", dir)
	}
	write("(allow network-bind network-outbound (subpath %s))", p.temporary)
	for _, port := range taken {
		if !slices.Contains(p.ports, port) {
			fmt.Fprintf(&profile, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
		}
	}
	return append(arguments, "-p", profile.String())
}
