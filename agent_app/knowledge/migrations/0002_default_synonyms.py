"""Everyday words of the home-services trade. They are ordinary rows, which staff can change or delete."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

SYNONYMS = {
    "服务人员": "阿姨, 师傅, 保洁员, 家政员, 服务员",
    "保洁": "打扫, 清洁, 搞卫生, 做卫生",
    "维修": "修理, 检修",
    "保修": "质保, 包修",
    "月嫂": "母婴护理, 坐月子",
    "育儿嫂": "育婴师",
    "老人": "老年人, 长者",
    "照护": "照顾, 照料, 陪护, 看护, 护工",
    "价格": "多少钱, 价钱, 价位, 收费, 费用, 计价, 计费",
    "支付": "付款, 付钱, 交钱, 缴费",
    "退款": "退钱, 退费",
    "取消": "退单, 退订, 撤单",
    "改期": "改约, 改时间, 换时间, 推迟",
    "预约": "预订, 预定",
    "违约金": "扣钱, 扣费, 手续费",
    "赔偿": "赔钱, 赔付, 理赔, 索赔",
    "损坏": "弄坏, 摔坏, 碰坏, 破损",
    "丢失": "丢了, 不见了, 遗失, 被偷, 被盗, 失窃",
    "迟到": "晚到, 延误, 不准时",
    "爽约": "失约, 放鸽子",
    "加时": "加钟, 续时, 延时",
    "更换": "换人, 调换",
    "投诉": "举报, 申诉",
    "评价": "评论, 点评, 打分, 评分",
    "发票": "开票, 报销",
    "优惠券": "代金券, 抵用券, 折扣券",
    "充值": "储值, 预存, 办卡",
    "会员": "vip",
    "账号": "帐号, 账户, 帐户",
    "注销": "销户, 销号",
    "隐私": "个人信息, 个人资料",
    "手机号": "电话号码, 联系方式",
    "节假日": "过节, 假期, 放假",
    "春节": "过年, 除夕",
    "周末": "周六, 周日, 双休日",
    "夜间": "晚上, 夜里, 半夜",
    "卫生间": "厕所, 洗手间, 浴室",
    "油烟机": "烟机",
    "宠物": "猫咪, 狗狗",
    "客服": "人工服务",
}


def add_defaults(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    synonym = apps.get_model("knowledge", "Synonym")
    rows = [synonym(term=term, variants=variants) for term, variants in SYNONYMS.items()]
    synonym.objects.bulk_create(rows, ignore_conflicts=True)
    apps.get_model("knowledge", "Revision").objects.get_or_create(pk=1)


class Migration(migrations.Migration):
    dependencies = (("knowledge", "0001_initial"),)
    operations = (migrations.RunPython(add_defaults, migrations.RunPython.noop),)
