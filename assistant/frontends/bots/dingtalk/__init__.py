"""DingTalk, through dingtalk-stream in Stream mode."""
