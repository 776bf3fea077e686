package assistant

import (
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func TestWhatPlainlyCorrectsOrCallsOffATask(t *testing.T) {
	for mode, texts := range map[string]string{
		correctMode: "no wait, I meant Hotspot|I mean the other Ann|Sorry, not Bluetooth: Wi-Fi|oops, tomorrow|Make it 7:30 instead|不对，是热点|我是说热点",
		stopMode:    "stop|No, stop!|never mind|Cancel that, please|wait, don't|算了|不用了。",
		"":          "Stop the music|Cancel my 3 pm meeting|Now turn on Wi-Fi|No problem, thanks|What does mean mean?|Don't forget to call Ann|Actually, who won?|取消我的订单",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			testkit.Equal(t, text+": "+plainTurn(text), text+": "+mode)
		}
	}
}
