"""Small pages in the layouts that real ones have."""

from assistant.reading.files import read_passages
from assistant.reading.origin import Origin

SIGNED_URL = "https://logs.example.com/view/?job=nightly&token=c2lnbmVkLXNlY3JldC12YWx1ZQ=="

DIGEST = f"""问题一：Lumen 导出的图怎么看？
问题1：导出的图用什么打开
问题2：导出日志是写到文件里吗？
参考回答：
针对问题1的回答：导出后只剩机器码，要看图请打印各层的中间表示。
针对问题2的回答：是的。
关于本问题的更多回答可点击原文查看：https://forum.example.com/ask/1
问题二：请问图片里是什么原因？
参考回答：
你的版本太旧了。
关于本问题的更多回答可点击原文查看：https://forum.example.com/ask/2
问题三：训练没事，为什么导出就不行？
导出时报AttributeError: 'module' object has no attribute 'BloomFilterOptions' {SIGNED_URL} 请帮忙看看
参考回答：
导出也要用训练时的镜像 lumen_cpu_ext，它才带 BloomFilterOptions。
关于本问题的更多回答可点击原文查看：https://forum.example.com/ask/3
"""

UNSEPARATED_THREAD = """请教一下，Lumen 导出的图怎么看？

您可以在导出 Lumen 的图时加上 --emit_graph_svg，然后用浏览器看导出的图。

Lumen 导出的图可以这样看：

import lumen
# 打开查看器
lumen.show_graph("out.bin")

调用之后图就会显示出来。

针对问题1的回答：导出后只剩机器码，要看图请打印各层的中间表示。 针对问题2的回答：是的。此回答整理自钉群“Lumen用户群”
"""

BUILD_NOTES = """在 Linux 上编译 Lumen 的记录

准备工具

先装好编译器和 ninja。

用脚本安装的 forge 一运行就报错
/opt/forge/bin/forge: cannot execute binary file: Exec format error
改用源码包安装

# step 1
wget https://example.com/forge-3.1.0.zip

# step 2
unzip forge-3.1.0.zip
./bootstrap.sh

编译到一半又报错
fatal error: zlib_ext.h: No such file or directory
解决方法：安装 zlib-ext-dev 软件包。

Original: https://blog.example.com/1
Author: someone

相关阅读

Title: TypeError: loss_fn() got an unexpected keyword argument 'labels'

参数名变了，把 loss_fn 的第一个参数改名为 labels。

Original: https://blog.example.com/2
"""


def read(text, name="page.txt", **origin):
    return read_passages(Origin(name, **origin), text if isinstance(text, bytes) else text.encode())


def trusted(text):
    return [passage.text for passage in read(text) if passage.trust.is_evidence]


def faq(question, answer):
    return f"问题：{question}\n参考回答：{answer}\n"
