// Every word on the page, in English and Chinese.

const WORDS = {
  wall: ["Cameras", "摄像机"], history: ["History", "历史记录"], charts: ["Charts", "图表"], editor: ["Draw", "画区域"],
  other_language: ["中文", "English"], log_in: ["Log in", "登录"], log_out: ["Log out", "退出"],
  your_name: ["Your name", "姓名"], token: ["Token", "令牌"], wrong_token: ["That token is wrong.", "令牌不正确。"],
  read_only: ["view only", "仅查看"], cancel: ["Cancel", "取消"], close: ["Close", "关闭"],
  lost: ["No connection to Seamwatch. Nothing here is current.", "与 Seamwatch 的连接已中断，页面内容不是实时数据。"],

  alarms: ["Alarms", "报警"], no_alarms: ["No alarms.", "无报警。"],
  uncertain: ["Not fully watched now, so alarms may be missing:", "以下摄像机当前未得到完整监测，可能漏报："],
  acknowledge: ["Acknowledge", "确认"], shelve: ["Shelve", "搁置"], unshelve: ["Unshelve", "取消搁置"],
  why: ["Why", "原因"], how_long: ["For how long", "时长"], minutes: ["min", "分钟"], hours: ["h", "小时"], days: ["days", "天"],
  active: ["Active", "报警中"], ended: ["Ended", "已恢复"], shelved_until: ["Shelved until", "搁置至"], is_test: ["TEST", "测试"],
  PRIORITY_HIGH: ["High", "高"], PRIORITY_MEDIUM: ["Medium", "中"], PRIORITY_LOW: ["Low", "低"],
  evidence: ["Evidence", "证据"], download: ["Download the clip", "下载视频"],
  no_evidence: ["There is no evidence yet, or it has expired.", "暂无证据，或证据已过期。"],
  unplayable: ["This browser cannot play the camera's format: download the clip.", "浏览器无法播放该格式，请下载视频。"],

  test: ["Test alarm", "测试报警"], retention: ["Retention", "大块滞留"], blockage: ["Blockage", "堵塞"],
  belt_stopped: ["Belt stopped", "皮带停止"], belt_slow: ["Belt slow", "皮带减速"], belt_empty: ["Belt empty", "皮带空载"],
  oversize: ["Oversize lump", "超限大块"], gangue: ["Gangue", "矸石"], presence: ["Presence", "目标出现"],
  mask: ["Dust mask", "防尘口罩"], camera_offline: ["Camera offline", "摄像机离线"], camera_blind: ["Camera blind", "画面不清"],
  camera_moved: ["Camera moved", "摄像机移位"], acknowledged: ["Acknowledged", "已确认"], shelved: ["Shelved", "已搁置"],
  unshelved: ["Unshelved", "已取消搁置"], test_alarm: ["Test", "测试"], count: ["Count", "计数"], size: ["Size", "粒度"],
  speed_advice: ["Speed advice", "调速建议"], gangue_state: ["Coal or gangue", "煤矸状态"], gap: ["Not analysed", "未分析"],
  STATE_RAISED: ["raised", "触发"], STATE_CLEARED: ["cleared", "解除"], cannot_tell: ["Cannot tell", "无法判断"],

  rule_retention: ["Retention", "滞留检测"], rule_blockage: ["Blockage", "堵塞检测"], rule_count: ["Count", "计数"],
  rule_belt: ["Belt", "皮带监测"], rule_speed_advice: ["Speed advice", "调速建议"], rule_size: ["Size", "粒度测量"],
  rule_mask: ["Dust mask", "口罩检测"], rule_gangue: ["Gangue", "矸石检测"], rule_presence: ["Presence", "目标检测"],
  rule_camera_blind: ["Picture check", "画面检查"], rule_camera_moved: ["Camera position", "移位检查"],
  STATE_UNKNOWN: ["state unknown", "状态未知"], STATE_LEARNING: ["learning", "学习中"], STATE_CANNOT_TELL: ["cannot tell", "无法判断"],
  rule_working: ["working again", "已恢复正常"],
  no_picture: ["no usable picture", "没有可用画面"],
  new_view: ["not enough of this view has been seen yet", "对该视角的观察时间还不够"],
  no_motion: ["nothing has been seen to flow", "尚未看到物料流动"],
  no_texture: ["the belt shows too little texture to tell running from stopped", "皮带纹理太少，分不清运行还是停止"],
  no_landmarks: ["too little of the picture is fixed", "画面中固定的参照物太少"],
  too_few_frames: ["too few frames a second for this speed", "帧率太低，跟不上当前带速"],
  model_sees_nothing: ["objects pass that the model does not find", "有物体经过，但模型未识别到"],
  no_material_class: ["the model has no class that counts as material", "模型中没有属于物料的类别"],
  no_pixels: ["recorded detections have no picture", "检测记录不含画面"],
  unsteady_view: ["the whole picture moves, and not as a belt does", "整个画面在晃动，与皮带运动不符"],

  QUALITY_UNKNOWN: ["No data", "无数据"], QUALITY_STALE: ["Delayed", "数据滞后"], QUALITY_OFFLINE: ["Offline", "离线"],
  QUALITY_FAULT: ["Fault", "故障"], QUALITY_ENDED: ["Recording ended", "录像已结束"], QUALITY_BLIND: ["Blind", "画面不清"],
  in_view: ["In view", "画面内"], counted: ["Counted", "累计"], advice: ["Advice", "建议"],
  unknown: ["unknown", "未知"], stop: ["stop", "停机"], low: ["low", "低速"], high: ["high", "高速"],
  forward: ["forward", "正向"], backward: ["backward", "反向"], coal: ["coal", "煤"], mixed: ["mixed", "煤矸混合"],
  small: ["small", "小块"], medium: ["medium", "中块"], large: ["large", "大块"],
  lump: ["lump", "块"], lumps: ["lumps", "块"], no_mask: ["no mask", "未戴口罩"], mask_incorrect: ["worn wrongly", "佩戴不规范"],

  dark: ["too dark", "过暗"], dust_or_cover: ["dust, or covered", "粉尘或遮挡"], frozen: ["frozen picture", "画面冻结"],
  moved_on: ["moved on", "已移动"], unseen: ["no longer seen", "已不可见"], passed: ["passed", "已通过"],
  flow_resumed: ["flow resumed", "恢复流动"], conveyor_empty: ["conveyor empty", "输送机已空"], mask_on: ["mask on", "已戴好口罩"],
  belt_running: ["running again", "恢复运行"], speed_restored: ["up to speed", "速度恢复"], belt_loaded: ["loaded", "恢复载料"],
  planned_stop: ["planned stop", "计划停机"], drive_running: ["the drive is running", "驱动仍在运行"],
  below_limit: ["below the limit", "低于限值"], no_material: ["no material", "无物料"],
  video_resumed: ["video is back", "视频恢复"], picture_returned: ["picture is back", "画面恢复"],
  view_restored: ["view restored", "视角恢复"], view_accepted: ["new view accepted", "已接受新视角"],
  rule_removed: ["rule removed", "规则已删除"], camera_removed: ["camera removed", "摄像机已删除"],
  source_changed: ["source changed", "视频源已更换"], no_video: ["no video", "无视频"], no_frames: ["no frames", "无画面"],
  bad_packet: ["damaged video", "视频损坏"], no_keyframe: ["no keyframe", "无关键帧"], skipped: ["overloaded", "负载过高"],

  camera: ["Camera", "摄像机"], all_cameras: ["All cameras", "全部摄像机"], kind: ["Event", "事件"], time: ["Time", "时间"],
  details: ["Details", "详情"], alarms_and_actions: ["Alarms and actions", "报警与操作"], everything: ["Everything", "全部"],
  since: ["From", "开始"], until: ["To", "结束"], export: ["Export CSV", "导出 CSV"], older: ["Older", "更早"],
  nothing: ["Nothing in this period.", "该时段没有记录。"], period: ["Last", "最近"],
  crossings: ["Lumps over the line", "过线块数"], sizes: ["Lumps by size, mm", "粒度分布（毫米）"],

  shape: ["Shape", "图形"], zone: ["Zone", "区域"], line: ["Count line", "计数线"], calibration: ["Calibration", "标定"],
  undo: ["Undo", "撤销"], clear: ["Clear", "清除"],
  width_mm: ["Side 1 to 2, mm", "1 到 2 边长（毫米）"], length_mm: ["Side 2 to 3, mm", "2 到 3 边长（毫米）"],
  zone_help: ["Click each corner around the belt.", "沿皮带依次点击各个角点。"],
  line_help: ["Click both ends. The arrow shows forward.", "点击线的两端，箭头为正向。"],
  calibration_help: ["Click the corners of a rectangle on the belt, in order, and give its sides.", "依次点击皮带上一个矩形的四角，并填写边长。"],
  paste: ["Put these lines in the camera's entry in the site file:", "将以下内容写入站点文件中该摄像机的配置："],
};

export const isChinese = (localStorage.language ?? navigator.language).startsWith("zh");

/** What has no translation, such as a site's own class, is shown as it is. */
export const word = (key) => (Object.hasOwn(WORDS, key) ? WORDS[key][Number(isChinese)] : key);

const KNOWN_CLASSES = ["lump", "coal", "gangue", "no_mask", "mask_incorrect"];

/** A site's own class may happen to be spelt like one of the page's words. */
const className = (label) => (KNOWN_CLASSES.includes(label) ? word(label) : label);

export const ruleName = (rule) => (Object.hasOwn(WORDS, `rule_${rule}`) ? word(`rule_${rule}`) : rule);

export const alarmName = ({ kind, label }) => (label ? `${word(kind)} · ${className(label)}` : word(kind));

export function switchLanguage() {
  localStorage.language = isChinese ? "en" : "zh";
  location.reload();
}

export function describe({ kind, subject, details: given }) {
  // A clear has only its subject to name the rule or the class.
  const details = { ...given };
  if (subject !== "test" && kind === "cannot_tell") details.rule ||= subject;
  if (subject !== "test" && kind === "presence") details.label ||= subject;
  return [
    word(details.alarm), word(details.direction), className(details.label), ruleName(details.rule),
    word(details.value), word(details.reason),
    details.lumps && `${details.lumps} ${word("lumps")}`,
    details.millimetres && `${details.millimetres} mm`,
    details.share != null && `${Math.round(100 * details.share)}%`,
    details.metres_a_second != null && `${details.metres_a_second} m/s`,
    details.seconds && `${Math.round(10 * details.seconds) / 10} s`,
    details.who,
    details.why,
  ].filter(Boolean).join(" · ");
}
