package window_test

import (
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

// turnOnWiFi answers as a model would that finds its way to the switch.
func turnOnWiFi(phone *testphone.Phone) func(modelserver.Request) modelserver.Reply {
	return func(request modelserver.Request) modelserver.Reply {
		if phone.Switch("Wi-Fi") {
			return modelserver.Call("finish", object{"message": "Wi-Fi is **on** now."})
		}
		id, found := testphone.ElementID(request.Last().Text, "Wi-Fi")
		if !found {
			id, _ = testphone.ElementID(request.Last().Text, "Settings")
		}
		return modelserver.Call("tap_element", object{"elementId": id})
	}
}

func TestAPhoneTaskChangesThePhone(t *testing.T) {
	desk := window.NewDesktop(t)
	server, adb := desk.UseModel(modelserver.Anthropic), testphone.StartServer(t)
	desk.UseAdb(adb.Env())

	p := open(t, desk)
	p.Click("Phone")
	p.write("Turn on Wi-Fi")
	p.Press("Return")
	p.awaitIn("[role=alert]", "No phone is connected. Turn on USB debugging")
	p.inspect("no-phone")
	p.Click("Open Devices")
	p.WaitText("No phone yet")
	p.inspect("devices-empty")

	phone := adb.NewPhone(t)
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		if phone.Switch("Wi-Fi") && len(request.Tools) > 0 {
			return modelserver.Call("finish", object{"message": "Wi-Fi is **on** now.", "files": []string{"screen", "/sdcard/Download/Router manual.pdf"}})
		}
		return turnOnWiFi(phone)(request)
	})
	phone.PutFile("/sdcard/Download/Router manual.pdf", "%PDF")
	p.Click("Address and port")
	p.enter(phone.Serial)
	p.Click("Make default")
	p.awaitIn(".menu-dialog .badge", "Default")
	p.Click("Test screenshot")
	p.Wait("document.querySelector('.menu-dialog img')?.naturalWidth > 0")
	p.Screenshot("devices")
	p.closeDialog()

	p.awaitDraft("Turn on Wi-Fi")
	p.Click("Send")
	p.awaitIn("[aria-label=Answer]", "Wi-Fi is on now.")
	testkit.Equal(t, phone.Switch("Wi-Fi"), true)
	p.Wait("[...document.querySelectorAll('.screens img')].filter(screen => screen.naturalWidth > 0).length === 3")
	p.awaitIn(".brought", "Router manual.pdf")
	p.Wait("document.querySelector('.brought img')?.naturalWidth === 640")
	p.inspect("brought")
	p.Click("css=.screens .thumbnail")
	p.Wait("document.querySelector('.lightbox')")
	p.inspect("lightbox")
	p.Press("Escape")

	server.Answer(func(request modelserver.Request) modelserver.Reply {
		if strings.Contains(string(request.Raw), "The screen now") {
			return modelserver.Say("Settings is open.")
		}
		return modelserver.Call("phone", object{"action": "screen"})
	})
	p.Click("New session")
	p.Click("Folder")
	p.chooseFolder("~/project")
	p.write("What does the phone show?")
	p.Press("Return")
	p.awaitIn(".approval", "Let this session use the phone?")
	p.Screenshot("folder-phone-asks")
	p.Click("Allow for session")
	p.awaitIn("[aria-label=Answer]", "Settings is open.")
	p.Wait("document.querySelector('.phone-panel img')?.naturalWidth > 0")
	p.inspect("folder-phone")

	desk.Must("config", "set", "defaultPhone", "R5CT10AWAY")
	p.openMenu("Devices")
	p.WaitText("While it is away")
	p.Screenshot("default-away")
	p.Click("Unset default")
	p.Wait("!document.body.innerText.includes('R5CT10AWAY')")
}
