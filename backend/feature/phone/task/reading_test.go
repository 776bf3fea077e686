package task

import (
	"fmt"
	"strings"
	"testing"

	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
)

func TestAnUncertainCountNamesItsRows(t *testing.T) {
	var rows strings.Builder
	for i := range 10 {
		fmt.Fprintf(&rows, `<node text="Missed call" bounds="[0,%d][600,%d]"/>`, 100*i, 100*i+100)
	}
	dump := `<hierarchy><node scrollable="true" bounds="[0,0][600,1000]">` + rows.String() + `</node></hierarchy>`
	view := screen.NewView(nil, testkit.Must(screen.ParseTree([]byte(dump)))(t), screen.State{})
	scroll := screen.NewScroll(view, view.Elements[0])
	testkit.Contains(t, rowsRead(scroll, ""), "Read 10 rows.")
	scroll.Add(view)
	testkit.Contains(t, rowsRead(scroll, ""), "Read about 10 rows.", "not certain: rows of “Missed call” repeat")
}
