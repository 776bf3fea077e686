package mcpserver

import (
	"testing"

	"sidepocket/backend/testkit"
)

func TestTheSerialIsTakenOutOfTheArguments(t *testing.T) {
	for arguments, want := range map[string][]string{
		``:                                     {"", "{}"},
		`{"serial":"A1"}`:                      {"A1", "{}"},
		`{"serial":"A1","x":9007199254740993}`: {"A1", `{"x":9007199254740993}`},
	} {
		serial, rest, err := splitSerial([]byte(arguments))
		testkit.Check(t, err)
		testkit.Equal(t, []string{serial, rest}, want)
	}
	for arguments, want := range map[string]string{`[1]`: "the arguments are not an object", `{"serial":7}`: "the serial is not text"} {
		_, _, err := splitSerial([]byte(arguments))
		testkit.Equal(t, err.Error(), want)
	}
}
