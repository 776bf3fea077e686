package testphone

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Zone is the phone's time zone.
const Zone = "Pacific/Auckland"

// startIntent is `am start` with no component. As in Android, an alarm and a timer are set at once, and the rest only fill a page in.
func (s *state) startIntent(args []string) result {
	action, data := strings.TrimPrefix(option(args, "-a"), "android.intent.action."), option(args, "-d")
	extra := func(kind, name string) string {
		for i := 0; i+2 < len(args); i++ {
			if args[i] == kind && strings.TrimPrefix(args[i+1], "android.intent.extra.alarm.") == name {
				return args[i+2]
			}
		}
		return ""
	}
	scheme, rest, _ := strings.Cut(data, ":")
	page, isPage := map[string]string{
		"SETTINGS": "", "WIFI_SETTINGS": "Wi-Fi", "BLUETOOTH_SETTINGS": "Bluetooth", "AIRPLANE_MODE_SETTINGS": "Airplane mode",
		"BATTERY_SAVER_SETTINGS": "Battery saver", "DISPLAY_SETTINGS": "Dark theme", "NFC_SETTINGS": "NFC",
	}[strings.TrimPrefix(action, "android.settings.")]
	const clearTop = 0x04000000
	flags, _ := strconv.ParseInt(option(args, "-f"), 0, 64) // None is 0.
	started := printed("Starting: Intent { act=%s }", option(args, "-a"))
	unresolved := failure(0, "Error: Activity not started, unable to resolve Intent { act="+option(args, "-a")+" flg=0x10000000 }")
	f, editing := s.formInFront()
	switch {
	case isPage:
		s.open(SettingsApp)
		s.everyday.page = page
	case !s.everyday.installed:
		return unresolved
	case action == "INSERT" && editing && slices.Contains([]string{"Event", "Contact"}, f.title) && flags&clearTop == 0:
		started.stderr = "Warning: Activity not started, its current task has been brought to the front\n"
	case action == "SET_ALARM":
		s.show("Alarm", extra("--ei", "HOUR"), extra("--ei", "MINUTES"), extra("--es", "MESSAGE"))
		s.submit()
	case action == "SET_TIMER":
		seconds, _ := strconv.Atoi(extra("--ei", "LENGTH")) // Another type of extra is no length.
		s.show("Timer", strconv.Itoa(seconds/60))
		s.submit()
	case action == "SENDTO" && scheme == "smsto":
		s.show("Message", rest, extra("--es", "sms_body"))
	case action == "DIAL" && scheme == "tel":
		s.show("Call", rest)
	case action == "INSERT" && option(args, "-t") == "vnd.android.cursor.dir/contact":
		s.show("Contact", extra("--es", "name"), extra("--es", "phone"))
	case action == "INSERT" && option(args, "-t") == "vnd.android.cursor.dir/event":
		milliseconds, _ := strconv.ParseInt(extra("--el", "beginTime"), 10, 64) // A wrong one shows as 1970.
		zone, _ := time.LoadLocation(Zone)
		begin := time.UnixMilli(milliseconds).In(zone)
		s.show("Event", extra("--es", "title"), begin.Format(time.DateOnly), begin.Format("15:04"))
	case action == "VIEW" && scheme == "geo":
		query, _ := url.PathUnescape(strings.TrimPrefix(rest, "0,0?q=")) // A broken one finds nothing.
		s.show("Place", query)
		s.submit()
	case action == "VIEW" && (scheme == "http" || scheme == "https"):
		s.show("Page", data)
		s.submit()
	default:
		return unresolved
	}
	return started
}
