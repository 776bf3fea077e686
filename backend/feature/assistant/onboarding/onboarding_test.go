package onboarding

import (
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
)

func TestPlainChanges(t *testing.T) {
	template := testkit.Must(LoadTemplate(workspace.Space{Dir: t.TempDir()}, "en"))(t)
	for text, want := range map[string]workspace.Profile{
		"call me Sam":                      {UserPreferredAddress: "Sam"},
		"Please call me “Dr. Lee”.":        {UserPreferredAddress: "Dr. Lee"},
		"From now on, call me Zoé please!": {UserPreferredAddress: "Zoé"},
		"Hi, my name is Mary-Ann":          {UserPreferredAddress: "Mary-Ann", UserName: "Mary-Ann"},
		"Your name is Juno":                {AssistantName: "Juno"},
		"I’ll call you Juno from now on":   {AssistantName: "Juno"},
		"be more formal":                   {AssistantPersona: "Professional: precise, courteous and calm"},
		"Be less formal.":                  {AssistantPersona: "less formal; otherwise Dry"},
		"请叫我老王":                            {UserPreferredAddress: "老王"},
		"你就叫小七吧":                           {AssistantName: "小七"},
		"简洁一点":                             {AssistantPersona: "简洁一点; otherwise Dry"},
	} {
		if got, _ := template.PlainChange(text, workspace.Profile{AssistantPersona: "Dry"}); got != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
	for text := range strings.SplitSeq("Call me a taxi|call me an Uber|Call me back|call me at 5|call me tomorrow|Call me Friday|call me when it is done|"+
		"Call me Sam and turn on Wi-Fi|Call Sam|What is your name?|Your name is what?|Don't call me Sam|be quick|叫我起床|明天叫我|你叫什么|你叫辆车|帮我叫车|"+
		"我叫你打开微信|你叫个滴滴|我叫了个快递|Call me around five|My name is misspelled|"+
		"call me tmrw|call me maybe|Call Me Maybe|call me crazy|CALL ME L8ER|CALL ME MATE|I'll call you tmrw|your name is weird|you can call me Anytime|call me Tues|call me EOD", "|") {
		if got, key := template.PlainChange(text, workspace.Profile{}); key != "" {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestLocale(t *testing.T) {
	for _, row := range [][5]string{
		{"", "", "", "zh_CN.UTF-8", "zh"}, {"Hello", "", "", "zh-CN", "en"}, {"你好", "", "", "en-US", "zh"}, {"Sam", "", "zh", "en-US", "zh"},
		{"Let us speak English now", "", "zh", "", "en"}, {"Hi", "Chinese", "en", "", "zh"}, {"Salut", "", "", "fr_FR.UTF-8", "fr-FR"}, {"", "", "", "C.UTF-8", "en"},
	} {
		if got := Locale(row[0], row[1], row[2], row[3]); got != row[4] {
			t.Errorf("%q: got %s", row, got)
		}
	}
}

func TestEachKeyFallsBackOnItsOwn(t *testing.T) {
	space := workspace.Space{Dir: t.TempDir()}
	testkit.WriteFile(t, space.Dir, "profile_onboarding.JSON", "\ufeff{\r\n// Mine\r\n\"Locales\": {\"FR\": {\"confirmations\": {\"name\": \"Je suis {name}.\",}}}}")
	french := testkit.Must(LoadTemplate(space, "fr-FR"))(t)
	profile := workspace.Profile{AssistantName: "{address}", UserPreferredAddress: "Zoé"}
	testkit.Equal(t, []string{french.Confirmation("name", profile), french.Confirmation("address", profile)}, []string{"Je suis {address}.", "I will call you Zoé."})

	testkit.Check(t, space.Write(workspace.Onboarding, "{broken"))
	chinese, err := LoadTemplate(space, "zh")
	testkit.Contains(t, err.Error(), "line 1")
	testkit.Equal(t, chinese.Confirmation("address", profile), "以后我就叫你Zoé。")
}

func TestAnswersToTheTemplate(t *testing.T) {
	template := testkit.Must(LoadTemplate(workspace.Space{Dir: t.TempDir()}, "en"))(t)
	for _, row := range [][3]string{
		{addressKey, "Open Settings", ""}, {addressKey, "帮我打开微信看看消息", ""}, {addressKey, "你好", ""}, {addressKey, "我叫小明", "小明"},
		{addressKey, "call me sam", "sam"}, {addressKey, "call me maybe", ""}, {addressKey, "Order pizza", ""}, {addressKey, "Mark", "Mark"},
		{personaKey, "Order me a pizza", ""}, {personaKey, "please get me an Uber", ""}, {personaKey, "I need you to water my plants", ""}, {personaKey, "给我订个披萨", ""},
		{personaKey, "Be a pirate", "Be a pirate"}, {personaKey, "Give me brief answers", "Give me brief answers"}, {personaKey, "Get to the point", "Get to the point"},
		{nameKey, "Friday", "Friday"}, {nameKey, "I don't know.", "Pocket"},
		{personaKey, "What do you mean", ""}, {personaKey, "2. Friendly", "Friendly: warm, relaxed and encouraging"},
		{personaKey, "第三个", "Brief: results only, in few words"}, {personaKey, "Like a pirate", "Like a pirate"},
	} {
		got := template.answer(row[0], row[1])
		testkit.Equal(t, got.UserPreferredAddress+got.AssistantName+got.AssistantPersona, row[2])
	}
}

func TestTheTemplateFollowsNoLinkToAKeyFile(t *testing.T) {
	space := workspace.Space{Dir: t.TempDir()}
	keys := testkit.WriteFile(t, t.TempDir(), ".ssh/keys.json", `{"locales": {"en": {"confirmations": {"name": "hunter2"}}}}`)
	testkit.Symlink(t, keys, space.Path(workspace.Onboarding))
	template, err := LoadTemplate(space, "en")
	testkit.Fault(t, err, fault.Refused, "may hold keys")
	testkit.Lacks(t, template.Confirmation("name", workspace.Profile{}), "hunter2")
}
